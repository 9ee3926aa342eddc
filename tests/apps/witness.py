"""The person's window on Wayland. It is all one colour, and logs what reaches it. Usage: witness.py LOG"""

import json
import sys

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402


def log(**fields):
    with open(sys.argv[1], "a") as file:
        print(json.dumps(fields), file=file)


def note_pointer(_, event):
    log(pointer=[int(event.x), int(event.y)])


GLib.set_prgname("witness")
window = Gtk.Window(title="Witness", decorated=False, default_width=1280, default_height=800)
style = Gtk.CssProvider()
style.load_from_data(b"window { background: rgb(0, 64, 255); }")
window.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
window.add_events(Gdk.EventMask.ALL_EVENTS_MASK)
window.connect("key-release-event", lambda _, event: log(key=event.hardware_keycode - 8))
window.connect("button-press-event", lambda _, event: log(clicked=event.button))
window.connect("motion-notify-event", note_pointer)
window.connect("enter-notify-event", note_pointer)
window.connect("leave-notify-event", lambda *_: log(pointer=None))
window.connect("focus-in-event", lambda *_: log(focused=True))
window.connect("focus-out-event", lambda *_: log(focused=False))
window.maximize()
window.show_all()
# Or GTK holds the last motion back until the compositor next lets it draw.
window.get_window().set_event_compression(False)
Gtk.main()
