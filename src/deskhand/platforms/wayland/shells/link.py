"""Requests to the script in the compositor, and its news. The Windows port answers at once, so this has a thread."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Callable
from typing import Any, Literal

import msgspec

from deskhand.model.errors import Code, DeskhandError, quote
from deskhand.model.geometry import Point, Rect
from deskhand.platforms.atspi.toplevels import SideThread

ANSWER_SECONDS = 10
REFUSALS: dict[str, tuple[Code, str, str]] = {
    "locked": ("needs_person", "The screen is locked.", "Wait until the person has unlocked it."),
    "closed": ("window_not_found", "The window has closed.", "Use list_windows to see what is open."),
    "grabbed": (
        "person_active",
        "A prompt, a menu or the overview of the desktop's own has the keyboard, so foreground input stopped.",
        "Leave out delivery_mode, or try again once the person has closed it.",
    ),
    "stalled": ("timeout", "Deskhand stalled, so the focus went back.", "Read the window, and do what is left."),
}


class View(msgspec.Struct, frozen=True):
    """A window as the compositor has it, in the compositor's coordinates."""

    id: int
    # Its id on Xwayland, which is -1 while that is not known. Zero for a Wayland window.
    x11: int
    pid: int
    title: str
    app: str
    kind: Literal["window", "dialog", "other"]
    # With the title bar that the compositor draws, and without. Neither has the shadow.
    frame: Rect
    client: Rect
    owner: int
    modal: bool
    minimized: bool
    maximized: bool
    elsewhere: bool
    focused: bool


class Layout(msgspec.Struct, frozen=True):
    # Back to front.
    views: list[View]
    pointer: Point
    # Whether a click would still find some window out of its place.
    moving: bool = False


class Message(msgspec.Struct):
    """An answer has the request's number, and news has an event."""

    number: int = 0
    result: Any = None
    error: str = ""
    event: str = ""
    id: int = 0


class ShellLink:
    def __init__(self, side: SideThread, name: str) -> None:
        self.name = name
        # Each is called on the daemon's loop, with an event and the id of a view.
        self.listeners: list[Callable[[str, int], None]] = []
        self.side = side
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count(1)
        self._awaited: dict[int, asyncio.Future[Message]] = {}

    def ask(self, name: str, *values: object) -> Any:
        return self.side.run(self._ask(name, values))

    async def ask_slowly(self, name: str, *values: object) -> Any:
        """For what may take long enough to hold up other calls."""
        return await asyncio.wrap_future(self.side.start(self._ask(name, values)))

    async def _send(self, request: bytes) -> None:
        raise NotImplementedError

    def _hear(self, text: bytes | str) -> None:
        message = msgspec.json.decode(text, type=Message)
        if (answer := self._awaited.get(message.number)) and not answer.done():
            answer.set_result(message)
        if message.event:
            self._announce(message.event, message.id)

    def _announce(self, event: str, view_id: int = 0) -> None:
        for listener in () if self._loop.is_closed() else self.listeners:
            self._loop.call_soon_threadsafe(listener, event, view_id)

    async def _ask(self, name: str, values: tuple[object, ...]) -> Any:
        number = next(self._numbers)
        answer = self._awaited[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._send(msgspec.json.encode({"number": number, "name": name, "values": values}))
                message: Message = await answer
        except TimeoutError:
            raise DeskhandError("timeout", f"{self.name} does not answer.", "Try again in a little while.") from None
        finally:
            del self._awaited[number]
        if message.error in REFUSALS:
            raise DeskhandError(*REFUSALS[message.error])
        if message.error:
            raise DeskhandError("system_error", f"{self.name} said {quote(message.error)}.", "Run `deskhand doctor`.")
        return message.result
