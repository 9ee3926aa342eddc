"""The rules of foreground input, on every system: when it starts, when it stops, and what is put back.

The engine has already waited for a pause in the person's input, and has shown the banner.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from typing import Generic, Protocol, TypeVar

from deskhand.model.apps import Window
from deskhand.model.debug import ignoring
from deskhand.model.errors import DeskhandError, quote, window_closed
from deskhand.model.geometry import Point
from deskhand.model.gestures import (
    Click,
    DragPart,
    Gesture,
    Hover,
    Part,
    Timetable,
    is_multiple_click,
    leaves_down,
    parts_of,
)
from deskhand.model.keys import Chord

_FOCUS_SECONDS, _POLL_SECONDS, _WATCH_SECONDS = 2.0, 0.01, 0.05
_DESKTOP_KEYS = ("Super_R", "Meta_L", "Meta_R", "Hyper_L", "Hyper_R", "Sys_Req", "Terminate_Server")
_APP_KEYS = ("Back", "Forward", "Refresh", "Reload", "Stop", "Copy", "Cut", "Paste", "New", "Open", "Save", "Close")
_Keys = TypeVar("_Keys", contravariant=True)


class Primitives(Protocol[_Keys]):
    """What a system supplies. `_Keys` is a burst of keys in its own terms."""

    notches_at_once: int
    # How far the pointer may be from where it was left, and still count as untouched.
    pointer_slack: int

    def is_anything_held(self) -> bool:
        """Whether a modifier or a button is down, which would change the meaning of what is sent."""

    async def begin(self, window: Window) -> Point | None:
        """Starts listening for the person. Gives the pointer's place, if that can be found."""

    def has_person_input(self) -> bool:
        """Since `begin`. It need not count the motion that `pointer` shows."""

    def lending_focus(self, window: Window) -> AbstractAsyncContextManager[None]:
        """Asks for the window to come forward, and afterwards puts back the focus and the stacking."""

    async def has_come_forward(self, window: Window) -> bool:
        """Asked until it has."""

    def has_focus(self, window: Window) -> bool:
        """Whether input would still reach its app."""

    def is_open(self, window: Window) -> bool: ...

    def pointer(self) -> Point | None:
        """None where the system does not tell."""

    async def wait_for_presses(self) -> None:
        """Until none that was sent is held back, where it would follow the pointer into another window."""

    async def put_pointer(self, at: Point) -> None: ...

    async def send_keys(self, window: Window, keys: _Keys) -> None:
        """Leaves none down."""

    def holding_key(self, window: Window, key: _Keys) -> AbstractAsyncContextManager[None]:
        """A burst of one key, which is down with its modifiers while this is open."""

    async def send_pointer(self, window: Window, part: Part) -> None:
        """Where `pointer` tells, this does not wait afterwards, or the person's motion would pass for its own."""

    async def pause(self, window: Window, after: Part) -> None:
        """Gives the app time to react, before the next part."""


class Foreground(Generic[_Keys]):
    def __init__(self, system: Primitives[_Keys]) -> None:
        self._system = system
        self._turn = asyncio.Lock()
        # Where the pointer was last seen, and where it was sent: it may be on its way, or held at the screen's edge.
        self._left_at: tuple[Point | None, ...] = ()
        self._has_pointed = False

    @asynccontextmanager
    async def borrowing(self, window: Window) -> AsyncIterator[None]:
        """`keys` and `pointer` are called inside this."""
        system = self._system
        async with self._turn:
            if system.is_anything_held():
                raise _person_active("The person is holding a key or a button")
            home = await system.begin(window)
            self._left_at, self._has_pointed = (system.pointer(),), False
            async with system.lending_focus(window):
                try:
                    await self._wait_for_focus(window)
                    yield
                finally:
                    # Before the focus goes back, since the focus may follow the pointer.
                    if home and self._has_pointed and not self._has_person_moved():
                        with ignoring(DeskhandError):
                            await system.wait_for_presses()
                            if not self._has_person_moved():
                                await system.put_pointer(home)

    async def keys(self, window: Window, keys: _Keys, hold_s: float = 0) -> None:
        self._check(window)
        if hold_s:
            async with self._system.holding_key(window, keys):
                await self._wait(window, hold_s)
        else:
            await self._system.send_keys(window, keys)

    async def pointer(self, window: Window, gesture: Gesture) -> None:
        system, timetable = self._system, Timetable()
        # Many apps ignore a press that comes with the motion that enters them.
        approach = [] if isinstance(gesture, Hover) else [Hover(gesture.at)]
        parts = [*approach, *parts_of(gesture, system.notches_at_once)]
        # The last part, while its button may be down.
        held: DragPart | None = None
        try:
            for index, part in enumerate(parts):
                if index:
                    if index == 1 or not is_multiple_click(gesture):
                        await system.pause(window, parts[index - 1])
                    await self._wait(window, timetable.seconds_after(parts[index - 1]))
                # A press may close the window, and its click is then done all the same.
                if not (held and isinstance(gesture, Click)):
                    self._check(window)
                held = part if isinstance(part, DragPart) else None
                try:
                    await system.send_pointer(window, part)
                finally:
                    self._left_at, self._has_pointed = (system.pointer(), part.at), True
                held = held if leaves_down(part) else None
        finally:
            if held:
                with ignoring(DeskhandError):
                    await asyncio.shield(system.send_pointer(window, replace(held, phase="abort")))

    async def _wait(self, window: Window, seconds: float) -> None:
        """With something held down, so it looks out for the person."""
        deadline = time.monotonic() + seconds
        while deadline - time.monotonic() > _WATCH_SECONDS:
            await asyncio.sleep(_WATCH_SECONDS)
            self._check(window)
        if seconds > 0:
            await asyncio.sleep(deadline - time.monotonic())

    async def _wait_for_focus(self, window: Window) -> None:
        deadline = time.monotonic() + _FOCUS_SECONDS
        while not await self._system.has_come_forward(window):
            self._check_person()
            if time.monotonic() > deadline:
                self._check_open(window)
                raise DeskhandError(
                    "background_occluded",
                    f"The desktop did not bring {quote(window.app.name)} forward, so nothing was sent.",
                    "Read the window again: a dialog may be blocking it, or the screen may be locked.",
                )
            await asyncio.sleep(_POLL_SECONDS)

    def _check(self, window: Window) -> None:
        self._check_person()
        if not self._system.has_focus(window):
            self._check_open(window)
            raise focus_taken()

    def _check_open(self, window: Window) -> None:
        if not self._system.is_open(window):
            raise window_closed(window.app.name)

    def _check_person(self) -> None:
        if self._system.has_person_input() or self._has_person_moved():
            raise person_interrupted()

    def _has_person_moved(self) -> bool:
        now, slack = self._system.pointer(), self._system.pointer_slack
        return now is not None and all(
            max(abs(now.x - each.x), abs(now.y - each.y)) > slack for each in self._left_at if each
        )


def person_interrupted() -> DeskhandError:
    return _person_active("The person used the keyboard or the pointer")


def focus_taken() -> DeskhandError:
    return _person_active("Another window took the focus")


def out_of_reach(cover: Window | None) -> DeskhandError:
    where = "is off the screen, or under a panel or a window that stays on top"
    if cover:
        where = f"stays covered by window {cover.id} of {quote(cover.app.name)}"
    return DeskhandError(
        "background_occluded",
        f"The point {where}, even with the window in front.",
        "Move the window with manage_window, or leave out delivery_mode.",
    )


def unsendable(cause: str, hint: str = "Use another key, or invoke_menu.") -> DeskhandError:
    return DeskhandError("unsupported", f"{cause}. Nothing was sent.", hint)


def check_is_for_apps(chord: Chord) -> None:
    """The desktop takes these from the person's keyboard, whichever window has the focus."""
    if chord.key in _DESKTOP_KEYS or (chord.key.startswith("XF86") and chord.key[4:] not in _APP_KEYS):
        raise unsendable(
            f"In the foreground, {chord} would reach the desktop instead of the app",
            "Use invoke_menu, or leave out delivery_mode: in the background a key goes to the app alone.",
        )


def _person_active(cause: str) -> DeskhandError:
    return DeskhandError(
        "person_active", f"{cause}, so foreground input stopped.", "Read the window, and try again later."
    )
