"""A terminal emulator's side of a real pty, and a person's account to run things in."""

import fcntl
import json
import os
import re
import signal
import struct
import subprocess
import sys
import termios
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

DESKHAND = str(Path(sys.executable).with_name("deskhand"))
RECORDER = [sys.executable, "-S", str(Path(__file__).with_name("recorder.py"))]
BASH = ["bash", "--norc", "--noprofile"]
PROMPT = b"prompt> "
PATIENCE_S = 30


def eventually(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{what() if callable(what) else what} never held"
        time.sleep(0.01)
    return result


class Window:
    """Runs a command as a terminal window would: as the leader of a session on a new pty."""

    def __init__(self, command, environment, folder, size=(30, 100, 0, 0)):
        self.master, self.slave = os.openpty()
        self.resize(*size)
        self.first_modes = self.modes()
        self.output = bytearray()
        self._seen = 0
        self._closing = False
        self.process = subprocess.Popen(
            # A test run that was started in the background ignores SIGINT, and would hand that on.
            ["env", "--default-signal", "setsid", "--ctty", *command],
            env=environment,
            cwd=folder,
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        while not self._closing:
            self.output += os.read(self.master, 1 << 16)

    def type(self, keys):
        rest = memoryview(keys.encode() if isinstance(keys, str) else keys)
        while rest:
            rest = rest[os.write(self.master, rest) :]

    def expect(self, pattern):
        """Waits for the regular expression in the output that no earlier call has matched."""
        found = eventually(
            lambda: re.search(pattern, bytes(self.output[self._seen :])),
            lambda: f"{pattern!r} in {bytes(self.output[self._seen :][-2000:])!r}",
        )
        self._seen += found.end()
        return found

    def resize(self, *size):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", *size))

    def modes(self):
        return termios.tcgetattr(self.slave)

    def is_raw(self):
        return not self.modes()[1] & termios.OPOST

    def status(self):
        return self.process.wait(PATIENCE_S)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def close(self):
        if not self._closing:
            self._closing = True
            os.write(self.slave, b" ")  # Wakes the reader, whose read would keep the master open.
            self._reader.join()
            os.close(self.slave)
            os.close(self.master)

    def destroy(self):
        left = self.descendants() if self.process.poll() is None else []
        self.process.kill()
        for process in left:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        self.process.wait()
        self.close()


class Account:
    """A scratch home, with nothing of the real one's environment."""

    def __init__(self, folder):
        self.home = folder / "home"
        self.project = folder / "project"
        self.home.mkdir()
        self.project.mkdir()
        self.environment = {
            "HOME": str(self.home),
            "DESKHAND_HOME": str(folder / "deskhand"),
            "PATH": "/usr/bin:/bin",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "PS1": PROMPT.decode(),
            # Each test starts Python several times, so compiled files are worth keeping.
            "PYTHONPYCACHEPREFIX": str(folder.parent / "pycache"),
        }
        self.sockets = folder / "deskhand" / "run" / "terminals"
        self._windows = []

    def window(self, *command, size=(30, 100, 0, 0), **variables):
        self._windows.append(Window(command, self.environment | variables, self.project, size))
        return self._windows[-1]

    def run(self, *arguments, **options):
        return self.window(DESKHAND, "run", *arguments, **options)

    def recorder(self, name, *modes, flags=()):
        window = self.run(name, *flags, "--", *RECORDER, f"{name}.reads", *modes)
        window.expect(b"ready")
        return window

    def reads(self, name):
        """What each read of that recorder returned."""
        lines = (self.project / f"{name}.reads").read_text().split("\n")[:-1]
        return [bytes.fromhex(line) for line in lines]

    def received(self, name, enters=1):
        eventually(lambda: len(re.findall(b"\r", b"".join(self.reads(name)))) >= enters, f"{enters} Enter in {name}")
        return b"".join(self.reads(name))

    def start(self, *arguments, **variables):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([DESKHAND, *arguments], env=self.environment | variables, cwd=self.project, **pipes)

    def deskhand(self, *arguments, stdin=b"", **variables):
        with self.start(*arguments, **variables) as process:
            try:
                output, errors = process.communicate(stdin, timeout=3 * PATIENCE_S)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, output.decode(), errors.decode())

    def terminals(self):
        return {row["name"]: row for row in json.loads(self.deskhand("list", "--json").stdout)["terminals"]}

    def close(self):
        for window in self._windows:
            window.destroy()
