"""Assembles the Linux back end."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

import xcffib

from deskhand.model.errors import DeskhandError, quote
from deskhand.model.settings import Settings
from deskhand.platforms import traits
from deskhand.platforms.atspi.accessibility import AtspiAccessibility
from deskhand.platforms.atspi.bus import Bus
from deskhand.platforms.atspi.toplevels import SideThread
from deskhand.platforms.linux.apps import LinuxApps
from deskhand.platforms.linux.file_dialogs import FileDialogs
from deskhand.platforms.linux.polkit import Polkit
from deskhand.platforms.x11.capture import X11Capture
from deskhand.platforms.x11.clipboard import X11Clipboard
from deskhand.platforms.x11.display import Display
from deskhand.platforms.x11.guard.link import X11Guard
from deskhand.platforms.x11.input import X11Input
from deskhand.platforms.x11.redraws import X11Redraws
from deskhand.platforms.x11.windows import X11Windows
from deskhand.ports import Backend, Driver

_ESSENTIAL = ("X-Resource", "XInputExtension", "XTEST", "SYNC", "SHAPE")


def open_backend(display_name: str, private_desktop: str | None, on_lost: Callable[[], None]) -> Backend:
    if os.path.isabs(display_name):
        from deskhand.daemon.backends import wayland

        return wayland.open_backend(display_name, on_lost)
    hint = "Set DISPLAY (and XAUTHORITY) to your X11 desktop's, or start a private one: `deskhand desktop start work`."
    try:
        display = Display(display_name)
    except (xcffib.ConnectionException, UnicodeError):
        raise DeskhandError(
            "no_desktop", f"The display {quote(display_name)} is not running, or refuses us.", hint
        ) from None
    if lacking := [each for each in _ESSENTIAL if each in display.missing]:
        raise DeskhandError("unsupported", f"The X server lacks {', '.join(lacking)}.", hint)
    display.listen(on_lost)
    apps = LinuxApps(private_desktop)
    windows = X11Windows(display, apps)
    guard = X11Guard(display)
    capture, sender = X11Capture(display, windows), X11Input(display, windows, guard)
    accessibility = AtspiAccessibility(
        lambda: display.properties(display.root, "AT_SPI_BUS")[0].decode("latin-1"),
        redraws=X11Redraws(display, windows, capture),
    )
    sender.ping = accessibility.ping
    dialogs = FileDialogs(windows, SideThread(), Bus(lambda: ""))
    return Backend(
        "x11+atspi",
        private_desktop,
        dialogs,
        apps,
        guard,
        lambda window: Driver(accessibility, capture, sender, traits.ON_X11[window.app.toolkit]),
        accessibility.checks,
        partial(_abilities, private_desktop is None),
        sender.close,
        Polkit(),
        X11Clipboard(display),
        awaits_dialog=dialogs.is_awaited_by,
    )


def _abilities(has_person: bool, settings: Settings) -> tuple[list[str], list[str]]:
    unavailable = []
    if has_person and not settings.seat_pointer:
        unavailable.append("background pointer in GTK4 and wheel in Qt (the setting seat_pointer is off)")
    if os.environ.get("WAYLAND_DISPLAY"):
        unavailable.append("native Wayland windows, since DISPLAY names an X server of its own")
    return ["screenshots of covered windows", "background keys and pointer", "foreground input on request"], unavailable
