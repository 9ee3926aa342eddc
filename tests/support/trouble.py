"""Stopping and killing the daemon, and timing the person's keys meanwhile."""

import os
import select
import signal
import time
from contextlib import contextmanager, suppress

from xcffib import xproto

from support.processes import children_with

_HELD = 0x1F00 | xproto.KeyButMask.Shift | xproto.KeyButMask.Control


@contextmanager
def struck(pid, how):
    """`how` is "stop" or "kill"."""
    os.kill(pid, signal.SIGSTOP if how == "stop" else signal.SIGKILL)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def child_of(daemon_pid, module):
    (child,) = children_with(module, daemon_pid)
    return child


def guard_of(daemon_pid):
    return child_of(daemon_pid, "deskhand.platforms.x11.guard")


def is_anything_down(screen):
    """On the person's own keyboard and pointer."""
    keys = screen.core.QueryKeymap().reply().keys.list
    return bool(screen.core.QueryPointer(screen.root).reply().mask & _HELD) or any(keys)


def key_delay(witness, seconds=2):
    """How long one key takes to reach the witness, which must not be typing. Infinity if it never does."""
    count, started = len(witness.heard()), time.monotonic()
    witness.type_one()
    while len(witness.heard()) == count:
        if time.monotonic() - started > seconds:
            return float("inf")
        select.select([witness.connection.get_file_descriptor()], [], [], 0.001)
    return time.monotonic() - started
