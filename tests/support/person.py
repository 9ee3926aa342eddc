"""The person's eyes and mouse on Deskhand's own windows."""

import json
import os
import subprocess
import time
from contextlib import suppress
from typing import NamedTuple
from unittest import mock

import xcffib
from PIL import ImageGrab
from xcffib import xproto

from support.desk import APPS
from support.waiting import until
from support.witness import Screen

CARD, CURSOR, PREVIEW, BANNER, MENU = (
    f"Deskhand {each}" for each in ("question", "cursor", "preview", "notice", "menu")
)
ACCENT = (0x58, 0x47, 0xE8)
_TRAY_ICON = (14, 16)
# The column of each button on the card, and its row from the bottom.
_BUTTONS = {
    "Allow Once": (0, 1),
    "Allow for This Session": (1, 1),
    "Always Allow": (0, 0),
    "Deny": (1, 0),
    "Allow": (0, 0),
}


class Shown(NamedTuple):
    id: int
    x: int
    y: int
    width: int
    height: int


class Person(Screen):
    def __init__(self, desktop):
        self._desktop = desktop
        with self._authorised():
            super().__init__(desktop.display)

    def windows(self, title):
        """Those on the screen with this title, lowest first."""
        candidates = [*self.core.QueryTree(self.root).reply().children, *self.stack()]
        return [shown for each in candidates if (shown := self.shown(each, title))]

    def title_of(self, window):
        with suppress(xcffib.Error):
            name = self.core.GetProperty(False, window, self.atom("_NET_WM_NAME"), 0, 0, 100).reply()
            return name.value.buf().decode()

    def shown(self, window, title=None):
        try:
            if title is not None and self.title_of(window) != title:
                return None
            if self.core.GetWindowAttributes(window).reply().map_state != xproto.MapState.Viewable:
                return None
            size, at = (
                self.core.GetGeometry(window).reply(),
                self.core.TranslateCoordinates(window, self.root, 0, 0).reply(),
            )
            return Shown(window, at.dst_x, at.dst_y, size.width, size.height)
        except xcffib.Error:
            return None

    def wait_for(self, title):
        return until(lambda: self.windows(title), 40)[0]

    def look(self, shown=None):
        with self._authorised():
            whole = ImageGrab.grab(xdisplay=self._desktop.display)
        return whole.crop((shown.x, shown.y, shown.x + shown.width, shown.y + shown.height)) if shown else whole

    def place_of(self, card, button):
        column, row = _BUTTONS[button]
        return card.x + card.width * (1 + 2 * column) // 4, card.y + card.height - 32 - 40 * row

    def wait_until_armed(self, card):
        # The first button takes its colour then.
        until(lambda: ACCENT in [self.look(card).getpixel((30, card.height - up)) for up in (32, 72)])

    def answer(self, button):
        """Waits for a card, and clicks the button once the card has woken it."""
        card, pointer = self.wait_for(CARD), self.pointer()
        self.wait_until_armed(card)
        self.click(*self.place_of(card, button))
        until(lambda: card.id not in [each.id for each in self.windows(CARD)])
        self.move(*pointer)

    def _is_tray_icon_at(self, x, y):
        window = self.root
        with suppress(xcffib.Error):
            while window := self.core.TranslateCoordinates(self.root, window, x, y).reply().child:
                if self.numbers(window, "_XEMBED_INFO"):
                    return True
        return False

    def open_tray_menu(self):
        """Waits until the menu has the keyboard. Qt maps it first, and a key in between goes to the focused window."""
        # A click before the icon has docked would reach the desktop, and move the focus.
        until(lambda: self._is_tray_icon_at(*_TRAY_ICON), 40)
        focused = self.focus()
        watched = self.root if focused <= xproto.InputFocus.PointerRoot else focused

        def listen(mask):
            self.core.ChangeWindowAttributesChecked(watched, xproto.CW.EventMask, [mask]).check()

        def is_grabbed():
            events = list(iter(self.connection.poll_for_event, None))
            return any(
                isinstance(each, xproto.FocusOutEvent) and each.mode == xproto.NotifyMode.Grab for each in events
            )

        listen(xproto.EventMask.FocusChange)
        self.click(*_TRAY_ICON)
        self.wait_for(MENU)
        until(is_grabbed)
        listen(xproto.EventMask.NoEvent)

    def read(self, name):
        """What a screen reader would find in Deskhand's windows under a name that starts so: its area, or None."""
        found = subprocess.run(
            ["/usr/bin/python3", APPS / "locate.py", name],
            env=self._desktop.environment,
            stdout=subprocess.PIPE,
        )
        # It fails when a control goes away during its walk.
        return json.loads(found.stdout or "null")

    def press(self, name):
        x, y, width, height = until(lambda: self.read(name), 40)
        self.click(x + min(width // 2, 30), y + height // 2)

    def drag(self, start, end):
        self.move(*start)
        self.fake(4, 1)
        for point in (((start[0] + end[0]) // 2, (start[1] + end[1]) // 2), end):
            time.sleep(0.05)
            self.move(*point)
        self.fake(5, 1)

    def _authorised(self):
        return mock.patch.dict(os.environ, XAUTHORITY=self._desktop.environment["XAUTHORITY"])
