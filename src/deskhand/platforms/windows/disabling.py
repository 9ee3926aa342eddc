"""Disables a window while it is acted on, so that it cannot take the foreground (trycua/cua#1690).

A window that stayed disabled would take no click or key from the person. So it carries a mark meanwhile, and this
module, run as a process of its own, enables every marked window when the daemon ends or takes too long.
"""

from __future__ import annotations

import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from deskhand.platforms.windows import handles
from deskhand.win32 import console, user

_MARK = "Deskhand.Disabled"
_LONGEST_SECONDS = 2
_READY = b"ready\n"


class Disabler:
    def __init__(self) -> None:
        self._watchdog: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        # The mark's value tells this daemon's windows from those that an earlier one left.
        self._own = 1 + secrets.randbelow(1 << 30)
        # An earlier daemon may have been ended together with its watchdog. An app that hangs must not hold this one up.
        threading.Thread(target=lambda: enable_all(self._own), daemon=True).start()

    @contextmanager
    def disabled(self, handle: int) -> Iterator[None]:
        """It waits for the app, so use it through `threads.ask`."""
        is_watched = user.IsWindowEnabled(handle) and self._tell_watchdog(handle)
        if not (is_watched and user.SetPropW(handle, _MARK, self._own)):
            yield
            return
        try:
            user.EnableWindow(handle, False)
            # That waits for a busy app, and the watchdog may have taken the mark away in the meantime.
            user.SetPropW(handle, _MARK, self._own)
            self._tell_watchdog(handle)
            yield
        finally:
            _enable(handle)

    def _tell_watchdog(self, handle: int) -> bool:
        with self._lock:
            try:
                if self._watchdog is None or self._watchdog.poll() is not None:
                    self._watchdog = _start_watchdog()
                assert self._watchdog.stdin
                return bool(self._watchdog.stdin.write(b"%d\n" % handle))
            except OSError:
                return False


def enable_all(spared_mark: int = 0) -> None:
    for handle in handles.top_levels():
        if user.GetPropW(handle, _MARK) not in (None, 0, spared_mark):
            _enable(handle)


def _enable(handle: int) -> None:
    """Once the mark is gone, a window that is disabled is so by its app's wish."""
    if user.GetPropW(handle, _MARK):
        user.EnableWindow(handle, True)
        user.RemovePropW(handle, _MARK)
        # The daemon may have disabled it between those two calls, and would now find no mark.
        user.EnableWindow(handle, True)


def _start_watchdog() -> subprocess.Popen[bytes]:
    """Waits until it runs: its start can still fail after the process exists, as when the daemon ends just then."""
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    watchdog = subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, creationflags=console.CREATE_NO_WINDOW)
    assert watchdog.stdout
    if _READY not in watchdog.stdout:
        watchdog.communicate()
        raise ChildProcessError("The watchdog ended as it started.")
    return watchdog


def _watch() -> None:
    """Each line names a window that is about to be disabled. The input ends with the daemon."""
    timers: dict[int, threading.Timer] = {}
    for handle in map(int, sys.stdin.buffer):
        if earlier := timers.get(handle):
            earlier.cancel()
        timers[handle] = threading.Timer(_LONGEST_SECONDS, _enable, [handle])
        timers[handle].start()
    for timer in timers.values():
        timer.cancel()
    enable_all()


if __name__ == "__main__":
    sys.stdout.buffer.write(_READY)
    sys.stdout.flush()
    _watch()
