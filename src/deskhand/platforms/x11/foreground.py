"""The primitives of foreground input on X11: XTEST on the person's own keyboard and pointer."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from xcffib import xinput, xproto

from deskhand.model import polling
from deskhand.model.apps import Window
from deskhand.model.debug import ignoring_codes
from deskhand.model.geometry import Point
from deskhand.model.gestures import DragPart, Part, Route, modifiers_of
from deskhand.platforms.foreground_policy import out_of_reach
from deskhand.platforms.x11 import keymap, steps, xkb, xtest_input
from deskhand.platforms.x11.display import PERSON_POINTER, Display
from deskhand.platforms.x11.guard.link import X11Guard
from deskhand.platforms.x11.hand import Hand
from deskhand.platforms.x11.keymap import Stroke
from deskhand.platforms.x11.steps import Burst, Key
from deskhand.ports import Windows

_Mask = xproto.KeyButMask
_BUTTONS = _Mask.Button1 | _Mask.Button2 | _Mask.Button3
_DELIVERY_SECONDS = 2.0


class X11Primitives:
    notches_at_once, pointer_slack = steps.NOTCHES_PER_BURST, 0

    def __init__(self, display: Display, windows: Windows, guard: X11Guard) -> None:
        self._display = display
        self._windows = windows
        self._guard = guard
        self._hand = Hand(Route.FOREGROUND)
        self._landed: Point | None = None

    def is_anything_held(self) -> bool:
        pointer = self._display.reply(self._display.core.QueryPointer(self._display.root))
        return bool(pointer.mask & _BUTTONS or xkb.held_modifiers(self._display))

    async def begin(self, window: Window) -> Point:
        # The server goes by the layout of the keyboard that was last used, and XTEST's may differ from the person's.
        xtest_input.send(self._display, PERSON_POINTER, [Key(self._display.keycodes[0], False)])
        self._hand = Hand(Route.FOREGROUND, self._windows.active_id() or 0, origin=self._display.pointer())
        self._landed = None
        return self._hand.origin

    def has_person_input(self) -> bool:
        return self._guard.has_person_typed()

    @asynccontextmanager
    async def lending_focus(self, window: Window) -> AsyncIterator[None]:
        with self._guard.lending_focus(_keyboard_of(window)[1]):
            yield
        self._display.sync()

    async def has_come_forward(self, window: Window) -> bool:
        return window.kind == "popup" or self._display.has_keyboard(*_keyboard_of(window))

    def has_focus(self, window: Window) -> bool:
        display = self._display
        # A menu that was opened in the background takes the pointer, though its app has no focus.
        is_open_menu = window.kind == "popup" and bool(display.viewable([window.id]))
        return is_open_menu or display.pid_of(display.focus()) == window.pid

    def is_open(self, window: Window) -> bool:
        return any(each.id == window.id for each in self._windows.all())

    def pointer(self) -> Point:
        """Straight after a send, it is where the guard left it: the person may have moved it since."""
        landed, self._landed = self._landed, None
        return landed or self._display.pointer()

    async def wait_for_presses(self) -> None:
        """A window manager such as xfwm4 stops the pointer's events at each press, so its button stays down."""
        await polling.until_async(lambda: not self._is_button_down(), _DELIVERY_SECONDS)

    async def put_pointer(self, at: Point) -> None:
        xtest_input.send(self._display, PERSON_POINTER, [at])

    async def send_keys(self, window: Window, keys: Sequence[Stroke]) -> None:
        self._send(steps.taps(keys), window)

    @asynccontextmanager
    async def holding_key(self, window: Window, key: Sequence[Stroke]) -> AsyncIterator[None]:
        self._send(steps.presses(key[0]), window)
        try:
            await self._has_read(window)
            yield
        finally:
            self._send(self._hand.releases())

    async def send_pointer(self, window: Window, part: Part) -> None:
        held = keymap.Layout(self._display).modifiers(names) if (names := modifiers_of(part)) else ()
        self._send(self._hand.steps_for(part, held))
        self._landed = self._hand.at

    async def pause(self, window: Window, after: Part) -> None:
        if isinstance(after, DragPart) and after.phase == "down":
            await self._has_read(window)
        else:
            await self._windows.caught_up(window)
            await asyncio.sleep(steps.BURST_SECONDS)

    def check_reach(self, window: Window, point: Point) -> None:
        display = self._display
        if not display.area(display.root).contains(point):
            raise out_of_reach(None)
        on_top = display.reply(display.core.TranslateCoordinates(display.root, display.root, *point)).child
        if on_top != display.frame_of(window.id):
            raise out_of_reach(
                next((each for each in self._windows.all() if display.frame_of(each.id) == on_top), None)
            )

    def _is_button_down(self) -> bool:
        """The core protocol's mask would leave out the sideways wheel."""
        display = self._display
        return any(display.reply(display.extension(xinput).XIQueryPointer(display.root, PERSON_POINTER)).buttons)

    async def _has_read(self, window: Window) -> None:
        # A press may well keep the app busy.
        with ignoring_codes("app_not_responding"):
            await self._windows.caught_up(window)

    def _send(self, burst: Burst, keys_for: Window | None = None) -> None:
        self._guard.send(self._hand, burst, _keyboard_of(keys_for) if keys_for else None)


def _keyboard_of(window: Window) -> tuple[int, int | None]:
    return window.pid, None if window.kind == "popup" else window.id
