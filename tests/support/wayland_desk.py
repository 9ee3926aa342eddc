"""A headless compositor that Deskhand takes for a person's own, and the person who sits at it."""

import math
import shutil
from contextlib import nullcontext, suppress

import psutil
from PIL.ImageFilter import MinFilter

from deskhand.selftest.trial import where_coloured
from support.compositors import SIZE
from support.consent import Consent
from support.desk import APPS, FIXTURES, App, Desk
from support.hands import GnomeHands, KdeHands, SwayHands
from support.person import ACCENT
from support.typist import Typist
from support.waiting import until

XWAYLAND = {"GDK_BACKEND": "x11", "QT_QPA_PLATFORM": "xcb"}
# The keys of the top letter row.
_KEYS = range(16, 26)
_ESCAPE, _SHIFT = 1, 42
_POINTER = (1100, 700)


class WaylandDesk(Desk):
    def __init__(self, session):
        self.session = session
        self.name = session.name
        self.bus = session.bus
        self.folder = session.folder
        self.settings = self.folder / "deskhand" / "settings.toml"
        self.settings.parent.mkdir()
        self._app_environment = {**session.environment, "QT_QPA_PLATFORM": "wayland"}
        self.environment = {**self._app_environment, "DESKHAND_HOME": str(self.settings.parent)}
        self._processes = []
        self.hands = {"sway": SwayHands, "kde": KdeHands}.get(self.name, GnomeHands)(session)
        if self.name.startswith("gnome"):
            # The shell starts in its overview, and loses a new keyboard's first key.
            self.hands.tap(_SHIFT)
            until(lambda: self.hands.tap(_ESCAPE) or not self.hands.is_in_overview())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.end_apps()
            self.run("daemon", "stop")
        finally:
            self.session.stop()

    def spawn(self, command, home, environment=None):
        settings = home / ".config/glib-2.0/settings/keyfile"
        settings.parent.mkdir(parents=True, exist_ok=True)
        # Or the calculator would fetch exchange rates.
        settings.write_text("[org/gnome/calculator]\nrefresh-interval=0\n")
        (rates := home / ".cache/gnome-calculator").mkdir(parents=True, exist_ok=True)
        for name in ("rms_five.xls", "eurofxref-daily.xml"):
            (rates / name).write_text("<none/>")
        return super().spawn(command, home, {"GSETTINGS_BACKEND": "keyfile", **(environment or {})})

    def end_apps(self):
        """Those that launch_app started too."""
        for launched in psutil.Process(self.daemon_pid()).children():
            with suppress(psutil.Error):
                if "deskhand.ui" not in launched.cmdline() and launched.name() != "sh":
                    launched.kill()
        super().end_apps()
        # Or the next test's editor would open with this one's draft.
        shutil.rmtree(self.folder / "home/.local/share/org.gnome.TextEditor", ignore_errors=True)

    def start(self, command, home, environment=None, title=""):
        log = home / f"log-{len(self._processes)}.jsonl"
        words = FIXTURES[command] if isinstance(command, str) else command
        process = self.spawn([str(each).replace("{log}", str(log)) for each in words], home, environment)

        def its_window():
            assert process.poll() is None, (self.folder / "apps.log").read_text()[-1000:]
            listed = self.call("list_windows", pid=process.pid)["windows"]
            return next((each for each in listed if title in (each["title"] or "")), None)

        return App(process, until(its_window, 90)["window_id"], process.pid, log)

    def consenting(self, title=None, **options):
        return Consent(self, title, **options) if self.name in ("gnome", "kde") else nullcontext()

    def allow_button(self):
        """Where the card's first button is, once it has woken and taken its colour."""
        box = where_coloured(self.hands.look().crop((0, 150, *SIZE)), ACCENT).filter(MinFilter(5)).getbbox()
        return box and (box[0] + 10, box[1] + 160)

    def windows(self):
        return self.call("list_windows")["windows"]

    def sway(self, command):
        assert '"success": true' in self.session.run("swaymsg", "-r", command)


class Witness:
    """Works in a window that fills the screen, or under sway may lie beside the app's."""

    def __init__(self, desk, home, beside=False):
        self._hands = desk.hands
        self._typist = Typist(_KEYS, self._type)
        self.app = desk.start(["/usr/bin/python3", APPS / "witness.py", "{log}"], home)
        if desk.name == "sway":
            covering = f", floating enable, border none, resize set {SIZE[0]} {SIZE[1]}, move absolute position 0 0"
            desk.sway(f"[pid={self.app.pid}] focus{'' if beside else covering}")
            if not beside:
                until(lambda: self._wobble() == list(_POINTER))
        elif desk.session.is_animated:
            # While the window zooms open, it hears of a point further to the right.
            until(lambda: (pointer := self._wobble()) and pointer[0] == _POINTER[0])
        self.settle()

    def settle(self):
        """Takes what it finds now as the state to keep."""
        self.stop_typing()
        until(self._wobble)
        self._hands.click(*_POINTER)
        self.app.expect(focused=True, clicked=1)
        self._hands.tap(_SHIFT)
        until(lambda: self.app.events()[-1].get("key") == _SHIFT)
        self._since, self._pointer, self.sent = len(self.app.events()), self.app.state()["pointer"], []

    def start_typing(self):
        self._typist.start(0.02)

    def stop_typing(self):
        self._typist.stop()

    def _type(self, code):
        self.sent.append(code)
        self._hands.tap(code)

    def disturbances(self):
        self.stop_typing()
        # One more key shows a keyboard that has gone elsewhere.
        self._type(_KEYS[0])
        with suppress(AssertionError):
            until(lambda: not self._disturbances(), 3)
        return self._disturbances()

    def _wobble(self):
        """A window hears where the pointer is only when it moves."""
        self._hands.move(_POINTER[0], _POINTER[1] + 1)
        self._hands.move(*_POINTER)
        return self.app.state().get("pointer")

    def _disturbances(self):
        events, state = self.app.events()[self._since :], self.app.state()
        arrived = [each["key"] for each in events if each.get("key") in _KEYS]
        checks = {
            f"keys: {len(self.sent)} typed, {len(arrived)} arrived": self.sent != arrived,
            "focus": not state["focused"],
            # Whatever lay over the window there would have the pointer instead.
            f"pointer: at {state['pointer']}, not {self._pointer}": math.dist(
                state["pointer"] or (-9, -9), self._pointer
            )
            > 1.5,
            "clicks": any("clicked" in each for each in events),
        }
        return [name for name, failed in checks.items() if failed]
