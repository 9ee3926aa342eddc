"""The primitives of foreground input on macOS: events posted to the screen, as if from the hardware."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from deskhand.model.apps import Window
from deskhand.model.debug import ignoring
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.gestures import Click, DragPart, Part, Wheel
from deskhand.model.polling import until_async
from deskhand.platforms.foreground_policy import out_of_reach
from deskhand.platforms.macos import ax, events, pairing, window_server
from deskhand.platforms.macos.ax import Node
from deskhand.platforms.macos.events import Events
from deskhand.platforms.macos.guard import MacGuard
from deskhand.platforms.macos.keycodes import Stroke
from deskhand.platforms.macos.windows import MacWindows, activate

_SWITCH_SECONDS, _ARRIVAL_SECONDS, _STEP_SECONDS = 1.5, 0.3, 0.01
_PRESSES = (*events.KEYS, *events.CLICKS)


class MacPrimitives:
    notches_at_once, pointer_slack = 10, 2

    def __init__(self, windows: MacWindows, guard: MacGuard, record: Events) -> None:
        self._windows = windows
        self._guard = guard
        self._events = record
        self._persons_count = 0
        self._drag_modifiers = ExitStack()
        self._held: frozenset[str] = frozenset()

    def is_anything_held(self) -> bool:
        return bool(events.held_modifiers()) or events.is_button_held()

    async def begin(self, window: Window) -> Point:
        self._persons_count = self._events.persons_count(_PRESSES)
        return events.pointer()

    def has_person_input(self) -> bool:
        return self._events.persons_count(_PRESSES) > self._persons_count

    @asynccontextmanager
    async def lending_focus(self, window: Window) -> AsyncIterator[None]:
        active_id, persons_app = self._windows.active_id(), window_server.front_pid()
        persons = next((each for each in self._windows.all() if each.id == active_id), None)
        with self._guard.lending_focus():
            try:
                # Activating its app would close an open menu, which has the keyboard as it is.
                if window.kind != "popup":
                    self._windows.bring_to_front(window)
                yield
            finally:
                # If the person has gone to another app since, that stays in front.
                if window_server.front_pid() == window.pid:
                    await self._go_back(persons, persons_app)

    async def has_come_forward(self, window: Window) -> bool:
        if window.kind == "popup":
            return True
        # One on another Space shows only once the screen has slid there.
        shows = any(each.id == window.id and not each.on_other_workspace for each in self._windows.all())
        is_in_front = shows and window_server.front_pid() == window.pid
        return is_in_front and ax.here(window, lambda: self._windows.is_main(window))

    def has_focus(self, window: Window) -> bool:
        return (window.kind == "popup" and self.is_open(window)) or window_server.front_pid() == window.pid

    def is_open(self, window: Window) -> bool:
        return any(each.id == window.id for each in self._windows.all())

    def pointer(self) -> Point:
        return events.pointer()

    async def wait_for_presses(self) -> None:
        """The system does not tell which it holds."""

    async def put_pointer(self, at: Point) -> None:
        events.put_pointer(at)

    async def send_keys(self, window: Window, keys: Stroke) -> None:
        self._events.key(keys)

    @asynccontextmanager
    async def holding_key(self, window: Window, key: Stroke) -> AsyncIterator[None]:
        with self._events.pressing(key):
            yield

    async def send_pointer(self, window: Window, part: Part) -> None:
        match part:
            case Click(at, button, count, modifiers):
                with self._events.holding(modifiers):
                    for number in range(1, count + 1):
                        self._events.button(button, "down", at, modifiers, number)
                        self._events.button(button, "up", at, modifiers, number)
            case Wheel(modifiers=modifiers):
                with self._events.holding(modifiers):
                    self._events.wheel(part, window.app.toolkit)
            case DragPart(at, "down" | "move" as phase, modifiers, button, count=count):
                held = self._held if phase == "move" else frozenset()
                self._drag_modifiers.enter_context(self._events.holding(modifiers, down=held))
                self._held = modifiers
                self._events.button(button, events.PHASES[phase], at, modifiers, count)
            case DragPart(at, phase, modifiers, button, count=count):
                with self._drag_modifiers:
                    self._events.button(button, "up", at if phase == "up" else events.pointer(), modifiers, count)
            case _:
                self._events.move(part.at)

    async def pause(self, window: Window, after: Part) -> None:
        await until_async(lambda: pairing.is_near(events.pointer(), after.at), _ARRIVAL_SECONDS)
        await asyncio.sleep(_STEP_SECONDS)

    def check_reach(self, window: Window, point: Point) -> None:
        listed = self._windows.all()
        top = next((each for each in listed if self._windows.has_pixels(each) and each.bounds.contains(point)), None)
        # Only this knows of the Dock, the menu bar and notifications, and which windows let a click through.
        found = ax.here(window, lambda: Node.system().at(point))
        holder = found and ax.here(window, lambda: found.get("AXWindow"))
        # An Open dialog's inside belongs to another process.
        pids = {each.pid() for each in (found, holder) if each} or {top.pid if top else 0}
        is_own_cover = top is not None and top.pid == window.pid and top.id != window.id
        if not any(each == window.pid or self._windows.draws_for(each, window) for each in pids) or is_own_cover:
            raise out_of_reach(top if top and top.id != window.id else None)

    async def _go_back(self, persons: Window | None, persons_app: int | None) -> None:
        # Keys that are still on their way go to whichever app is in front when they arrive.
        await until_async(lambda: self._events.persons_count(_PRESSES) >= self._persons_count, _ARRIVAL_SECONDS)
        with ignoring(DeskhandError):
            if persons:
                self._windows.bring_to_front(persons)
            elif persons_app:
                activate(persons_app)
        await until_async(lambda: window_server.front_pid() == persons_app, _SWITCH_SECONDS)
