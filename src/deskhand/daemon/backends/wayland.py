"""Assembles the Linux back end for a Wayland desktop, from what its compositor offers."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import xcffib

from deskhand.model.apps import Window
from deskhand.model.checks import Check
from deskhand.model.debug import ignoring
from deskhand.model.errors import DeskhandError, quote
from deskhand.model.geometry import Rect
from deskhand.model.settings import Settings
from deskhand.model.showing import CursorFrame
from deskhand.platforms import traits
from deskhand.platforms.atspi.toplevels import SideThread, Toplevels
from deskhand.platforms.linux.apps import LinuxApps
from deskhand.platforms.linux.file_dialogs import FileDialogs
from deskhand.platforms.linux.polkit import Polkit
from deskhand.platforms.wayland import checks
from deskhand.platforms.wayland.activity import Activity, idle_clock
from deskhand.platforms.wayland.devices import SeatDevices
from deskhand.platforms.wayland.foreground import Devices
from deskhand.platforms.wayland.input import WaylandInput
from deskhand.platforms.wayland.keymap import SeatKeymap
from deskhand.platforms.wayland.mutter import mutter_idle_clock
from deskhand.platforms.wayland.portals.capture import PortalCapture
from deskhand.platforms.wayland.portals.guard import NoGuard, PortalGuard
from deskhand.platforms.wayland.portals.input import PortalInput
from deskhand.platforms.wayland.portals.portal import Portal
from deskhand.platforms.wayland.portals.windows import Parts, PortalWindows
from deskhand.platforms.wayland.screencopy import SCREENCOPY
from deskhand.platforms.wayland.shells.gnome import ExtensionCapture, ExtensionCursors, ExtensionInput, ExtensionLink
from deskhand.platforms.wayland.shells.guard import ShellGuard
from deskhand.platforms.wayland.shells.kwin import KwinLink
from deskhand.platforms.wayland.shells.layer_cursors import LAYER_SHELL, LayerCursors
from deskhand.platforms.wayland.shells.windows import ShellWindows
from deskhand.platforms.wayland.sway.capture import SwayCapture
from deskhand.platforms.wayland.sway.guard import SwayGuard
from deskhand.platforms.wayland.sway.ipc import Ipc
from deskhand.platforms.wayland.sway.windows import SwayWindows
from deskhand.platforms.wayland.virtual import VirtualDevices
from deskhand.platforms.wayland.windows import WaylandWindows, is_native
from deskhand.platforms.wayland.wire import Connection
from deskhand.platforms.wayland.wlroots import FOREIGN_TOPLEVELS, WlrootsWindows
from deskhand.platforms.wayland.xwayland import Xwayland
from deskhand.platforms.whole_capture import WholeCapture
from deskhand.platforms.x11.display import Display
from deskhand.ports import Backend, Capture, Driver, Guard, Keymap

_GNOME_SHELL, _PLASMA_SHELL = "gtk_shell1", "org_kde_plasma_shell"
# Mutter may count input only after its next frame, however long that takes to draw.
_QUIET_READINGS = 5


class _Session(NamedTuple):
    connection: Connection
    side: SideThread
    apps: LinuxApps
    toplevels: Toplevels
    xwayland: Xwayland | None

    @property
    def is_gnome(self) -> bool:
        return bool(self.connection.version(_GNOME_SHELL))

    def keymap(self) -> SeatKeymap:
        return SeatKeymap(self.connection.path, self.is_gnome, self.side)

    def activity(self) -> Activity:
        return Activity(idle_clock(self.connection) or mutter_idle_clock(self.side), _QUIET_READINGS)


class _Compositor(NamedTuple):
    windows: WaylandWindows
    capture: Capture
    devices: Devices
    activity: Activity
    guard: Callable[[FileDialogs], Guard]
    works: list[str]
    unavailable: list[str]
    checks: Callable[[], list[Check]]
    keymap: Keymap | None = None
    draw_cursor: Callable[[CursorFrame], None] | None = None
    close: Callable[[], None] = lambda: None


def open_backend(socket_path: str, on_lost: Callable[[], None]) -> Backend:
    try:
        connection = Connection(socket_path)
    except OSError:
        raise DeskhandError(
            "no_desktop",
            f"No Wayland compositor answers at {quote(socket_path)}.",
            "Set WAYLAND_DISPLAY to your desktop's, or start a private one: `deskhand desktop start work`.",
        ) from None
    connection.listen(on_lost)
    apps, side = LinuxApps(None), SideThread()
    xwayland = _xwayland(apps, not connection.version(SCREENCOPY), on_lost)
    session = _Session(connection, side, apps, Toplevels(side), xwayland)
    compositor = _gnome(session, on_lost) or _kde(session) or _sway(session) or _wlroots(session) or _portals(session)
    windows = compositor.windows
    if xwayland:
        xwayland.input.ping = windows.accessibility.ping
    windows.more_checks = lambda: [*compositor.checks(), side.run(checks.tray(session.is_gnome))]
    dialogs = FileDialogs(windows, side, session.toplevels.bus)
    guard = compositor.guard(dialogs)

    def abilities(settings: Settings) -> tuple[list[str], list[str]]:
        works = ["presses, values, menus and inserted text in the background", *compositor.works]
        unavailable = ["background keys and pointer in Wayland windows", *compositor.unavailable]
        (works if compositor.draw_cursor else unavailable).append("the session's cursor")
        if xwayland:
            works += ["in Xwayland windows, which launch_app starts: covered screenshots, background keys and pointer"]
        if xwayland and not xwayland.has_seat:
            unavailable.append("background keys and pointer in GTK4, and wheel in Qt, under this Xwayland")
        return works, unavailable

    sender = WaylandInput(windows, compositor.devices, compositor.activity, guard)

    def driver(window: Window) -> Driver:
        # A compositor may stop a hidden window's drawing, so a redraw proves nothing here, even in Xwayland.
        own = traits.USUAL[window.app.toolkit]
        if xwayland and not is_native(window):
            return Driver(windows.accessibility, xwayland.capture, sender, own, compositor.keymap)
        own = replace(
            own,
            is_unguarded=not isinstance(guard, SwayGuard | ShellGuard),
            popups_need_focus=True,
            drops_selections=not isinstance(windows, SwayWindows),
        )
        return Driver(windows.accessibility, compositor.capture, sender, own, compositor.keymap)

    def close() -> None:
        sender.close()
        compositor.close()

    return Backend(
        f"wayland+atspi ({windows.compositor})",
        None,
        dialogs,
        LinuxApps(None, force_x11=True) if xwayland else apps,
        guard,
        driver,
        windows.accessibility.checks,
        abilities,
        close,
        Polkit(),
        draw_cursor=compositor.draw_cursor or (lambda frame: None),
        awaits_dialog=dialogs.is_awaited_by,
    )


def _gnome(session: _Session, on_lost: Callable[[], None]) -> _Compositor | None:
    connection, side, apps, toplevels, xwayland = session
    link = ExtensionLink(side, connection.path, connection.compositor_pid, on_lost)
    if not (session.is_gnome and side.run(link.open())):
        return None
    windows = ShellWindows(apps, toplevels, xwayland, connection.compositor_pid, "GNOME+extension", link)
    keymap, activity = session.keymap(), session.activity()
    return _Compositor(
        windows,
        ExtensionCapture(link, windows),
        SeatDevices(ExtensionInput(link), keymap, activity),
        activity,
        lambda dialogs: ShellGuard(link, windows, dialogs.askers),
        ["screenshots of covered windows", "foreground input on request", "manage_window"],
        [],
        lambda: [Check(name, True, "by the GNOME extension") for name in ("screenshots", "foreground input")],
        keymap,
        ExtensionCursors(link, windows).draw,
    )


def _kde(session: _Session) -> _Compositor | None:
    connection, side, apps, toplevels, xwayland = session
    link = KwinLink(side, connection.compositor_pid)
    if not (connection.version(_PLASMA_SHELL) and side.run(link.open())):
        return None
    windows = ShellWindows(apps, toplevels, xwayland, connection.compositor_pid, "KDE", link)
    portal, keymap, activity = Portal(is_gnome=False), session.keymap(), session.activity()
    screenshots = ["screenshots of Wayland windows that the person shares"]

    def own_checks() -> list[Check]:
        casting, driving = side.run(checks.portals())
        return [casting if link.has_opengl else checks.without_opengl(), driving]

    return _Compositor(
        windows,
        WholeCapture(
            PortalCapture(portal, activity).grab if link.has_opengl else link.refuse_picture, asks_person=True
        ),
        SeatDevices(PortalInput(portal, windows.pointer), keymap, activity),
        activity,
        lambda dialogs: ShellGuard(link, windows, dialogs.askers),
        [*screenshots * link.has_opengl, "foreground input, once the person allows it", "manage_window"],
        ["screenshots of Wayland windows, since KWin has no OpenGL"] * (not link.has_opengl),
        own_checks,
        keymap,
        LayerCursors(connection, link, windows).draw if connection.version(LAYER_SHELL) else None,
        link.close,
    )


def _sway(session: _Session) -> _Compositor | None:
    connection, _, apps, toplevels, xwayland = session
    if not (ipc := _sway_ipc(connection)):
        return None
    windows = SwayWindows(apps, toplevels, xwayland, ipc)
    return _Compositor(
        windows,
        WholeCapture(SwayCapture(connection.path, windows).grab),
        VirtualDevices(connection, lambda: ipc.layout().screen, ipc.without_shortcuts),
        Activity(idle_clock(connection) or time.monotonic),
        lambda dialogs: SwayGuard(ipc, dialogs.askers),
        ["screenshots of Wayland windows that show", "foreground input on request", "manage_window"],
        ["screenshots of Wayland windows that are out of sight"],
        lambda: [checks.screencopy(connection), checks.virtual_devices(connection)],
    )


def _wlroots(session: _Session) -> _Compositor | None:
    connection, _, apps, toplevels, xwayland = session
    if not connection.version(FOREIGN_TOPLEVELS):
        return None
    windows = WlrootsWindows(apps, toplevels, xwayland, connection)
    return _Compositor(
        windows,
        WholeCapture(windows.grab),
        # No point is ever sent, so the screen's size does not matter.
        VirtualDevices(connection, lambda: Rect(0, 0, 1, 1), nullcontext),
        Activity(idle_clock(connection) or time.monotonic),
        lambda _: NoGuard(),
        ["foreground keys on request", "raising and closing windows"],
        [
            "listing Wayland windows that have no tree",
            "screenshots of Wayland windows, and the foreground pointer",
            "keeping the focus from a window that an action opens",
        ],
        lambda: [checks.virtual_devices(connection)],
    )


def _portals(session: _Session) -> _Compositor:
    connection, side, apps, toplevels, xwayland = session
    portal, keymap, activity = Portal(session.is_gnome), session.keymap(), session.activity()
    capture = PortalCapture(portal, activity)
    parts = Parts(side, keymap, SeatDevices(PortalInput(portal), keymap, activity), capture, activity)
    name = "GNOME" if session.is_gnome else "KDE" if connection.version(_PLASMA_SHELL) else "this compositor"
    windows = PortalWindows(apps, toplevels, xwayland, connection.compositor_pid, name, parts)

    def guard(dialogs: FileDialogs) -> Guard:
        windows.askers = dialogs.askers
        return PortalGuard(xwayland) if xwayland else NoGuard()

    return _Compositor(
        windows,
        WholeCapture(capture.grab, asks_person=True),
        parts.devices,
        activity,
        guard,
        ["screenshots of Wayland windows that the person shares", "foreground input, once the person allows it"],
        [
            "listing Wayland windows that have no tree",
            "manage_window on Wayland windows",
            "keeping the focus from a Wayland window that an action opens",
        ],
        lambda: [*side.run(checks.portals()), *([side.run(checks.missing_extension())] if session.is_gnome else ())],
        keymap,
    )


def _xwayland(apps: LinuxApps, may_forward_xtest: bool, on_lost: Callable[[], None]) -> Xwayland | None:
    try:
        display = Display(os.environ["DISPLAY"])
    except (KeyError, xcffib.ConnectionException, UnicodeError):
        return None
    display.listen(on_lost)
    return Xwayland(display, apps, may_forward_xtest)


def _sway_ipc(connection: Connection) -> Ipc | None:
    """SWAYSOCK may be stripped, or be left over from another session."""
    usual = f"{os.path.dirname(connection.path)}/sway-ipc.{os.getuid()}.{connection.compositor_pid}.sock"
    for path in filter(None, (os.environ.get("SWAYSOCK"), usual)):
        with ignoring(OSError):
            if (ipc := Ipc(path)).pid == connection.compositor_pid:
                return ipc
    return None
