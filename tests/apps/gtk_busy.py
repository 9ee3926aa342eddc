"""A GTK 3 form that works for a while whenever the focus moves, as in a slow redraw. Usage: gtk_busy.py LOG"""

import json
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def log(_):
    with open(sys.argv[1], "a") as file:
        print(json.dumps({"texts": [each.get_text() for each in fields]}), file=file)


def work(*_):
    # It still answers, but what GTK does when idle has to wait.
    deadline = time.monotonic() + 0.2
    GLib.idle_add(lambda: time.monotonic() < deadline, priority=GLib.PRIORITY_DEFAULT_IDLE - 1)


window, box = Gtk.Window(title="Busy"), Gtk.Box()
fields = [Gtk.Entry(), Gtk.Entry(), Gtk.Entry(visibility=False)]
for field in fields:
    field.connect("changed", log)
    field.connect("focus-in-event", work)
    box.add(field)
window.add(box)
window.show_all()
Gtk.main()
