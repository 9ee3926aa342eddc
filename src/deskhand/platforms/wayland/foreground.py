"""The primitives of foreground input on Wayland, over a compositor's devices and its way of lending the focus."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from itertools import pairwise
from typing import Protocol

from deskhand.model.apps import Window
from deskhand.model.geometry import Point
from deskhand.model.gestures import Part, Wheel, leaves_down, modifiers_of
from deskhand.model.keys import Chord
from deskhand.platforms.wayland.activity import Activity
from deskhand.platforms.wayland.windows import WaylandWindows
from deskhand.platforms.x11 import steps
from deskhand.platforms.x11.steps import Press, Step
from deskhand.ports.input import Guard

_CLICK_SECONDS, _CLOCK_SLACK_SECONDS = 0.004, 0.05
# Linux's codes for X11's button numbers, and the axis and the sign of a turn of the wheel.
BUTTON_CODES = {1: 0x110, 2: 0x112, 3: 0x111, 8: 0x113, 9: 0x114}
WHEEL_TURNS = {4: (0, -1), 5: (0, 1), 6: (1, -1), 7: (1, 1)}


class Devices(Protocol):
    """A keyboard and a pointer on the person's seat."""

    async def ready(self) -> None:
        """Raises if they cannot be had."""

    def goes_alone(self, chord: Chord) -> bool:
        """Whether earlier keys must have arrived before it is sent."""

    async def keys(self, chords: Sequence[Chord]) -> None: ...

    def pressing(self, chord: Chord) -> AbstractAsyncContextManager[None]:
        """It is down while this is open."""

    async def hold(self, modifiers: frozenset[str]) -> None:
        """These are down from now on, and no others."""

    async def pointer(self, burst: Sequence[Step]) -> None: ...

    async def nudge(self) -> None:
        """A motion of no length, which makes the compositor look again at what is under the pointer."""


class WaylandPrimitives:
    # Qt merges turns of the wheel that arrive together.
    notches_at_once, pointer_slack = 1, 0

    def __init__(self, windows: WaylandWindows, devices: Devices, activity: Activity, guard: Guard) -> None:
        self._windows = windows
        self._devices = devices
        self._activity = activity
        self._guard = guard
        self._began_at = 0.0

    def is_anything_held(self) -> bool:
        """Only the window that has the focus is told."""
        return False

    async def begin(self, window: Window) -> Point | None:
        await self._devices.ready()
        self._began_at = self._activity.last_by_person()
        self._guard.stand_down(window.pid)
        if xwayland := self._windows.xwayland:
            xwayland.input.release(window)
        if (home := self._windows.pointer()) or xwayland is None:
            return home
        home = await xwayland.find_pointer(self._devices.nudge)
        await self._activity.disown_latest()
        return home and self._windows.from_x11(home)

    def has_person_input(self) -> bool:
        return self._activity.last_by_person() > self._began_at + _CLOCK_SLACK_SECONDS

    def lending_focus(self, window: Window) -> AbstractAsyncContextManager[None]:
        return self._windows.lending_focus(window)

    async def has_come_forward(self, window: Window) -> bool:
        return self.has_focus(window)

    def has_focus(self, window: Window) -> bool:
        listing = self._windows.listing(afresh=True)
        if window.kind == "popup":
            return any(each.id == listing.active_id and each.pid == window.pid for each in listing.windows)
        return listing.active_id == window.id

    def is_open(self, window: Window) -> bool:
        return any(each.id == window.id for each in self._windows.all())

    def pointer(self) -> Point | None:
        return None

    async def wait_for_presses(self) -> None:
        """The compositor does not tell which it holds."""

    async def put_pointer(self, at: Point) -> None:
        await self._devices.pointer([at])
        await self._activity.disown_latest()

    async def send_keys(self, window: Window, keys: Sequence[Chord]) -> None:
        await self._devices.keys(keys)
        await self._activity.disown_latest()
        await self._windows.caught_up(window)

    @asynccontextmanager
    async def holding_key(self, window: Window, key: Sequence[Chord]) -> AsyncIterator[None]:
        async with self._devices.pressing(key[0]):
            await self._activity.disown_latest()
            yield
        await self._activity.disown_latest()
        await self._windows.caught_up(window)

    async def send_pointer(self, window: Window, part: Part) -> None:
        try:
            if modifiers := modifiers_of(part):
                await self._devices.hold(modifiers)
            for burst in _one_click_each(steps.burst_of(part)):
                await self._devices.pointer(burst)
                # Qt takes clicks of one millisecond for one.
                await asyncio.sleep(_CLICK_SECONDS)
        finally:
            if not leaves_down(part):
                await asyncio.shield(self._devices.hold(frozenset()))
        await self._activity.disown_latest()

    async def pause(self, window: Window, after: Part) -> None:
        if isinstance(after, Wheel):
            await self._windows.accessibility.ping(window)
        else:
            await asyncio.sleep(steps.BURST_SECONDS)


def _one_click_each(burst: Sequence[Step]) -> list[Sequence[Step]]:
    ends = [index + 1 for index, step in enumerate(burst[:-1]) if isinstance(step, Press) and not step.down]
    return [burst[start:end] for start, end in pairwise([0, *ends, len(burst)])]
