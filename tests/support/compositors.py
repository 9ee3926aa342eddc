"""Headless Wayland sessions, each with its own buses: sway, GNOME Shell and KWin, with PipeWire and the portals."""

import getpass
import json
import os
import platform
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from dbus_fast import Variant

from deskhand.model import compositors
from support.agent import DESKHAND
from support.session_bus import SessionBus
from support.waiting import until

SIZE = (1280, 800)
IS_NEWER = platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm"
GNOME_PORTAL = "org.freedesktop.impl.portal.desktop.gnome"
KDE_PORTAL = "org.freedesktop.impl.portal.desktop.kde"
_BUS = "org.freedesktop.DBus"
_PHYSICAL = 2
_LOCK = """import GLib from 'gi://GLib';
import {sessionMode} from 'resource:///org/gnome/shell/ui/main.js';
const file = `${GLib.get_user_runtime_dir()}/locked`;
export default class {
    enable() { sessionMode.pushMode('unlock-dialog'); GLib.file_set_contents(file, ''); }
    disable() { sessionMode.popMode('unlock-dialog'); GLib.unlink(file); }
}"""
_SYSTEM_BUS = """<busconfig><listen>unix:path={folder}/system</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


class Session:
    is_animated = False

    def __init__(self):
        # Sockets go here, so the path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="dh-", dir="/tmp"))
        (self.folder / "home").mkdir()
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder / "home"),
            "LANG": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(self.folder),
            "XDG_SESSION_TYPE": "wayland",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/bus",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.folder}/system",
            "GSK_RENDERER": "cairo",
            "GVFS_DISABLE_FUSE": "1",
            "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
        }
        self._processes = []
        try:
            self.start()
        except BaseException:
            print((self.folder / "log").read_text(errors="replace")[-4000:])
            self.stop()
            raise

    def start(self):
        raise NotImplementedError

    def start_buses(self):
        (self.folder / "system.conf").write_text(_SYSTEM_BUS.format(folder=self.folder))
        self.spawn("dbus-daemon", "--nofork", f"--config-file={self.folder}/system.conf")
        self.spawn("dbus-daemon", "--session", "--nofork", f"--address=unix:path={self.folder}/bus")
        until(lambda: (self.folder / "bus").exists() and (self.folder / "system").exists(), 60)
        self.bus = SessionBus(self.environment["DBUS_SESSION_BUS_ADDRESS"])
        self.spawn("/usr/libexec/at-spi-bus-launcher", "--launch-immediately")
        until(lambda: self.has_name("org.a11y.Bus"), 60)
        self.bus.set_accessibility(True)
        self.run("gsettings", "set", "org.xfce.mousepad.preferences.file", "session-restore", "never")

    def start_pipewire(self):
        self.spawn("pipewire")
        until((self.folder / "pipewire-0").exists, 60)
        self.spawn("wireplumber")

    def start_portal(self, name):
        """As a real session does, it first tells the bus what the services that it starts need to know."""
        self.run("dbus-update-activation-environment", "--all")
        # The bus may be starting it already. A second copy would take Mutter's one portal connection from the first.
        self.bus.call(_BUS, "/", f"{_BUS}.StartServiceByName", "su", name, 0)

    def adopt_variables(self, *names):
        """From a child of the compositor, which has written its environment to a file."""
        until((self.folder / "env").exists, 60)
        given = dict(line.partition("=")[::2] for line in (self.folder / "env").read_text().splitlines())
        self.environment |= {key: given[key] for key in names}

    def spawn(self, *command, environment=None, **options):
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                command,
                env={**self.environment, **(environment or {})},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        self._processes.append(process)
        return process

    def run(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=60).stdout

    def has_name(self, name):
        return self.bus.call(_BUS, "/", f"{_BUS}.NameHasOwner", "s", name)[0]

    def stop(self):
        """Services that the bus has started are no longer its children, but are still in its session."""
        leaders = {each.pid for each in self._processes}
        members = []
        for end in (psutil.Process.terminate, psutil.Process.kill):
            # They are listed again, since sway may start another Xwayland as the first one ends.
            for process in psutil.process_iter():
                with suppress(OSError, psutil.Error):
                    if os.getsid(process.pid) in leaders:
                        members += [process, *process.children(recursive=True)]
            for process in members:
                with suppress(psutil.Error):
                    end(process)
            members = psutil.wait_procs(members, timeout=2)[1]
        shutil.rmtree(self.folder, ignore_errors=True)


class Sway(Session):
    name = "sway"

    def start(self):
        config = self.folder / "config"
        config.write_text(
            f"output * resolution {SIZE[0]}x{SIZE[1]}\nswaybg_command -\nfocus_follows_mouse yes\n"
            # The bar is started below, since it needs the session bus. Hidden, it takes no room.
            "bar {\nswaybar_command true\nmode invisible\n}\n"
            f"bindsym ctrl+j exec touch {self.folder}/shortcut\n"
            f"xwayland force\nexec xhost +si:localuser:{getpass.getuser()} && "
            f"cd {self.folder} && env > env.part && mv env.part env\n"
        )
        # Sway refuses to run as root.
        user = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.getuid() == 0 else {}
        if user:
            shutil.chown(self.folder, "nobody")
            os.makedirs("/tmp/.X11-unix", exist_ok=True)
            os.chmod("/tmp/.X11-unix", 0o1777)
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
        self.spawn("sway", "--config", config, environment=headless, **user)
        self.adopt_variables("WAYLAND_DISPLAY", "DISPLAY", "SWAYSOCK")
        self.environment["XDG_CURRENT_DESKTOP"] = "sway"
        self.start_buses()
        self.spawn("swaybar", "--bar_id", "bar-0")
        until(lambda: self.has_name("org.kde.StatusNotifierWatcher"), 60)


class Gnome(Session):
    """Without Deskhand's extension."""

    name = "gnome"
    hertz = 60

    def __init__(self, *scales, is_physical=False):
        """A monitor of SIZE at each scale, from left to right. Up to GNOME 49, whole scales are physical by default."""
        self.scales, self.is_physical = scales or (1,), is_physical
        super().__init__()

    def start(self):
        self.environment |= {"XDG_CURRENT_DESKTOP": "GNOME", "WAYLAND_DISPLAY": "wayland-0"}
        self.start_buses()
        for setting in (
            f"org.gnome.desktop.interface enable-animations {str(self.is_animated).lower()}",
            "org.gnome.desktop.interface enable-hot-corners false",
            "org.gnome.desktop.session idle-delay 0",
            "org.gnome.shell welcome-dialog-last-shown-version '999'",
            "org.gnome.shell enabled-extensions ['ubuntu-appindicators@ubuntu.com']",
            "org.gnome.desktop.notifications show-banners false",
            "org.gnome.desktop.wm.keybindings minimize ['<Control>j']",
        ):
            self.run("gsettings", "set", *setting.split())
        if self.scales != (1,) and not self.is_physical:
            fractional = "['scale-monitor-framebuffer','xwayland-native-scaling']"
            self.run("gsettings", "set", "org.gnome.mutter", "experimental-features", fractional)
        self.install_extensions()
        self.start_pipewire()
        options = [f"--virtual-monitor={SIZE[0] * each:.0f}x{SIZE[1] * each:.0f}@{self.hertz}" for each in self.scales]
        options += ["--force-animations"] if self.is_animated else []
        self.spawn("gnome-shell", "--headless", "--wayland", *options, environment={"WAYLAND_DISPLAY": ""})
        until(lambda: "GNOME Shell started" in (self.folder / "log").read_text(errors="replace"), 120)
        said = (self.folder / "log").read_text(errors="replace")
        self.environment["DISPLAY"] = said.partition("Using public X11 display ")[2].partition(",")[0]
        self.environment["XAUTHORITY"] = str(next(self.folder.glob(".mutter-Xwaylandauth.*")))
        self.start_portal(GNOME_PORTAL)
        if self.scales != (1,):
            # Mutter drops a client that connects while the monitors change, so the portals must be up first.
            self.start_portal("org.freedesktop.portal.Desktop")
            self._set_scales()

    def install_extensions(self):
        pass

    def _set_scales(self):
        name = "org.gnome.Mutter.DisplayConfig"
        config = name, "/org/gnome/Mutter/DisplayConfig"
        serial, monitors, _, facts = self.bus.call(*config, f"{name}.GetCurrentState")
        arranged, x = [], 0
        for scale, (identity, modes, _) in zip(self.scales, sorted(monitors, key=lambda each: each[0]), strict=True):
            arranged.append((x, 0, float(scale), 0, x == 0, [(identity[0], modes[0][0], {})]))
            x += round(SIZE[0] * (scale if self.is_physical else 1))
        is_changed = self.is_physical and facts["layout-mode"].value != _PHYSICAL
        layout = {"layout-mode": Variant("u", _PHYSICAL)} if is_changed else {}
        self.bus.call(*config, f"{name}.ApplyMonitorsConfig", "uua(iiduba(ssa{sv}))a{sv}", serial, 1, arranged, layout)


class GnomeWithExtension(Gnome):
    name = "gnome+extension"

    def install_extensions(self):
        subprocess.run([DESKHAND, "extension", "install"], env=self.environment, check=True, capture_output=True)
        folder = self.folder / "home/.local/share/gnome-shell/extensions/lock@tests"
        folder.mkdir()
        own = json.loads((folder.with_name(compositors.extension_id()) / "metadata.json").read_text())
        (folder / "metadata.json").write_text(json.dumps({**own, "uuid": folder.name}))
        (folder / "extension.js").write_text(_LOCK)

    @contextmanager
    def locked(self):
        """With no display manager the shell has no lock screen. This puts it in the mode that one would."""
        self.run("gnome-extensions", "enable", "lock@tests")
        until((self.folder / "locked").exists)
        try:
            yield
        finally:
            self.run("gnome-extensions", "disable", "lock@tests")
            until(lambda: not (self.folder / "locked").exists())


class Kde(Session):
    """KWin draws into a window on an X server of its own, which is where the person's eyes and hands are."""

    name = "kde"

    def __init__(self, scale=1, can_lock=False):
        self.scale, self._flags = scale, ["--no-lockscreen"] * (not can_lock)
        super().__init__()

    def start(self):
        self.environment |= {
            "XDG_CURRENT_DESKTOP": "KDE",
            "KDE_SESSION_VERSION": "6",
            "KDE_FULL_SESSION": "true",
            "QT_QUICK_BACKEND": "software",
            "WAYLAND_DISPLAY": "wayland-0",
        }
        # KWin lets its portal send input only if it finds the portal's desktop entry, through the menu.
        (menus := self.folder / "home/.config/menus").mkdir(parents=True)
        (menus / "applications.menu").write_text(
            "<Menu><Name>All</Name><DefaultAppDirs/><Include><All/></Include></Menu>"
        )
        (menus.parent / "kdeglobals").write_text("[KDE]\nAnimationDurationFactor=0\n")
        (menus.parent / "kglobalshortcutsrc").write_text("[kwin]\nWindow Minimize=Ctrl+J,Meta+PgDown,Minimize\n")
        # Its flag sets only the size of its window.
        place = {"enabled": True, "outputIndex": 0, "position": {"x": 0, "y": 0}, "priority": 0}
        screens = {"outputs": {"connectorName": "X11-0", "scale": self.scale}, "setups": {"outputs": [place]}}
        settings = [{"name": name, "data": [each]} for name, each in screens.items()]
        (menus.parent / "kwinoutputconfig.json").write_text(json.dumps(settings))
        self.start_buses()
        self.start_pipewire()
        width, height = (round(each * self.scale) for each in SIZE)
        self.spawn("sh", "-c", f"exec Xvfb -displayfd 3 -nolisten tcp -screen 0 {width}x{height}x24 3>{self.folder}/x")
        self.screen = ":" + until(lambda: (self.folder / "x").exists() and (self.folder / "x").read_text().strip(), 60)
        self.spawn(
            *("kwin_wayland", f"--x11-display={self.screen}", "--xwayland", *self._flags, "--socket=wayland-0"),
            *(f"--width={SIZE[0]}", f"--height={SIZE[1]}", f"--scale={self.scale}"),
            f"sh -c 'cd {self.folder} && env > env.part && mv env.part env'",
            environment={"WAYLAND_DISPLAY": ""},
        )
        self.adopt_variables("DISPLAY")
        assert f"Scale: {self.scale}\n" in self.bus.call("org.kde.KWin", "/KWin", "org.kde.KWin.supportInformation")[0]
        self.start_portal(KDE_PORTAL)


SESSIONS = [Sway, Gnome, *[GnomeWithExtension, Kde] * IS_NEWER]


def name_of(session):
    return session.name
