"""Holds up each key of every app, as a busy screen reader does. It notes them in the file that it is given."""

import signal
import sys
import time
from pathlib import Path

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, GLib  # noqa: E402

log = Path(sys.argv[1])


def hear(event):
    time.sleep(0.2)
    with log.open("a") as file:
        file.write(event.event_string)
    return False


listener = Atspi.DeviceListener.new(hear)
waited_for = Atspi.KeyListenerSyncType.SYNCHRONOUS | Atspi.KeyListenerSyncType.CANCONSUME
presses = 1 << Atspi.EventType.KEY_PRESSED_EVENT
Atspi.register_keystroke_listener(listener, None, 0, presses, waited_for)
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGTERM, Atspi.event_quit)
log.touch()
Atspi.event_main()
# The registry would go on naming it to every new app.
Atspi.deregister_keystroke_listener(listener, None, 0, presses)
