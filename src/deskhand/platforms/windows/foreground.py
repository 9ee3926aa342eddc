"""The primitives of foreground input on Windows: SendInput on the person's own keyboard and pointer."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from ctypes import byref, sizeof

from deskhand.model.apps import Window
from deskhand.model.geometry import Point, Rect
from deskhand.model.gestures import Click, DragPart, Part, Wheel, modifiers_of
from deskhand.platforms.foreground_policy import out_of_reach
from deskhand.platforms.windows import activation, controls, desktop, handles, motions, posting
from deskhand.platforms.windows.guard import FocusGuard
from deskhand.platforms.windows.keymap import Key, Layout, Stroke
from deskhand.platforms.windows.person_input import PersonInput
from deskhand.win32 import devices, user
from deskhand.win32.devices import INPUT, KEYBDINPUT, MOUSEINPUT

_STEP_SECONDS = _CHARACTER_SECONDS = 0.01
_BUTTONS = {
    "left": (devices.MOUSEEVENTF_LEFTDOWN, devices.MOUSEEVENTF_LEFTUP),
    "right": (devices.MOUSEEVENTF_RIGHTDOWN, devices.MOUSEEVENTF_RIGHTUP),
    "middle": (devices.MOUSEEVENTF_MIDDLEDOWN, devices.MOUSEEVENTF_MIDDLEUP),
    **dict.fromkeys(("back", "forward"), (devices.MOUSEEVENTF_XDOWN, devices.MOUSEEVENTF_XUP)),
}
_EXTRA_BUTTONS = {"back": devices.XBUTTON1, "forward": devices.XBUTTON2}
_SCREENS = (
    devices.SM_XVIRTUALSCREEN,
    devices.SM_YVIRTUALSCREEN,
    devices.SM_CXVIRTUALSCREEN,
    devices.SM_CYVIRTUALSCREEN,
)


class WindowsPrimitives:
    notches_at_once, pointer_slack = 20, 0

    def __init__(self, guard: FocusGuard, person: PersonInput) -> None:
        self._guard = guard
        self._person = person
        self._drag_modifiers: list[Key] = []

    def is_anything_held(self) -> bool:
        return self._person.holds_modifier_or_button()

    async def begin(self, window: Window) -> Point:
        self._person.start_listening()
        return self.pointer()

    def has_person_input(self) -> bool:
        return self._person.has_been_heard()

    @asynccontextmanager
    async def lending_focus(self, window: Window) -> AsyncIterator[None]:
        persons, above = user.GetForegroundWindow(), activation.shown_above(window.id)
        with self._guard.paused():
            try:
                if window.minimized:
                    user.ShowWindowAsync(window.id, user.SW_RESTORE)
                yield
            finally:
                # A window that the person has turned to in the meantime stays in front.
                if persons and persons != window.id and (self.has_focus(window) or not user.GetForegroundWindow()):
                    activation.activate(persons)
                    if above:
                        activation.put_behind(window.id, above[-1])

    async def has_come_forward(self, window: Window) -> bool:
        """Windows may turn a request down and grant the next, so each look asks again."""
        is_popup = window.kind == "popup"
        if not (self.has_focus(window) if is_popup else user.GetForegroundWindow() == window.id):
            # A popup closes when it, or anything but its owner, is activated.
            activation.activate(window.owner_id or window.id if is_popup else window.id)
            return False
        # The last action's request to go behind may have reached the app only now.
        activation.put_on_top(window.id)
        await desktop.settled(window, window.id)
        return True

    def has_focus(self, window: Window) -> bool:
        front = user.GetForegroundWindow()
        return bool(front) and handles.pid_of(front) == window.pid

    def is_open(self, window: Window) -> bool:
        return bool(user.IsWindow(window.id))

    def pointer(self) -> Point:
        devices.GetCursorPos(byref(found := user.POINT()))
        return Point(found.x, found.y)

    async def wait_for_presses(self) -> None:
        """The system does not tell which it holds."""

    async def put_pointer(self, at: Point) -> None:
        with self._person.not_counting():
            devices.SetCursorPos(*at)

    async def send_keys(self, window: Window, keys: Stroke | list[int]) -> None:
        """A stroke, or UTF-16 units. Each key goes down and up within one call, so none can be left down."""
        if isinstance(keys, Stroke):
            pressed = [*keys.held, keys.key]
            self._send([*_keys(pressed), *_keys(pressed, is_up=True)])
            if keys.held or not keys.key.is_extended:
                # It may open a window, or hand the focus to another app, before the next key goes.
                await desktop.settled(window, window.id)
        elif (focus := handles.focus_in(user.GetForegroundWindow())) and controls.is_rich_edit(focus):
            # Windows 11's Notepad reads injected characters late, and then gets the newest in place of each. No pause
            # is long enough (rustdesk/rustdesk#15243), so it is handed each one, and has it when that returns.
            await posting.type_units(window, focus, keys)
        else:
            flags = devices.KEYEVENTF_UNICODE
            self._send([_key(0, unit, flags | up) for unit in keys for up in (0, devices.KEYEVENTF_KEYUP)])
            await asyncio.sleep(_CHARACTER_SECONDS)
            await desktop.answered(window, window.id)

    @asynccontextmanager
    async def holding_key(self, window: Window, key: Stroke | list[int]) -> AsyncIterator[None]:
        if not isinstance(key, Stroke):
            await self.send_keys(window, key)
            yield
            return
        self._send(_keys(pressed := [*key.held, key.key]))
        try:
            yield
        finally:
            self._send(_keys(pressed, is_up=True))
        await desktop.settled(window, window.id)

    async def send_pointer(self, window: Window, part: Part) -> None:
        # A press goes in one call with its motion, so that the person's cannot come between them.
        move, held = _move(part.at), Layout(window.id).modifiers(modifiers_of(part))
        match part:
            case Click(button=button, count=count):
                self._send([move, *_keys(held), *_button(button) * count, *_keys(held, is_up=True)])
            case Wheel(direction=direction, notches=notches):
                is_sideways, delta = motions.notch(direction)
                turn = _mouse(devices.MOUSEEVENTF_HWHEEL if is_sideways else devices.MOUSEEVENTF_WHEEL, data=delta)
                self._send([move, *_keys(held), *[turn] * notches, *_keys(held, is_up=True)])
            case DragPart(phase="down", button=button):
                self._drag_modifiers = held
                self._send([move, *_keys(held), _button(button)[0]])
            case DragPart(phase="move"):
                added = [each for each in held if each not in self._drag_modifiers]
                self._drag_modifiers += added
                self._send([*_keys(added), move])
            case DragPart(button=button):
                self._send([_button(button)[1], *_keys(self._drag_modifiers, is_up=True)])
            case _:
                self._send([move])

    async def pause(self, window: Window, after: Part) -> None:
        await asyncio.sleep(_STEP_SECONDS)

    def _send(self, events: Sequence[INPUT]) -> None:
        with self._person.not_counting():
            devices.SendInput.checked(len(events), (INPUT * len(events))(*events), sizeof(INPUT))


def check_reach(window: Window, point: Point) -> None:
    top = handles.root_of(user.WindowFromPoint(user.POINT(*point)))
    if top is None or (top != window.id and handles.pid_of(top) != window.pid):
        raise out_of_reach(None)


def _keys(keys: Sequence[Key], is_up: bool = False) -> list[INPUT]:
    flags = devices.KEYEVENTF_KEYUP * is_up
    ordered = reversed(keys) if is_up else keys
    return [_key(each.code, each.scan, flags | devices.KEYEVENTF_EXTENDEDKEY * each.is_extended) for each in ordered]


def _key(code: int, scan: int, flags: int) -> INPUT:
    return INPUT(devices.INPUT_KEYBOARD, ki=KEYBDINPUT(code, scan, flags))


def _button(name: str) -> list[INPUT]:
    # SendInput presses the physical button, which a left-handed setting then swaps.
    if devices.GetSystemMetrics(devices.SM_SWAPBUTTON):
        name = {"left": "right", "right": "left"}.get(name, name)
    return [_mouse(each, data=_EXTRA_BUTTONS.get(name, 0)) for each in _BUTTONS[name]]


def _move(to: Point) -> INPUT:
    flags = devices.MOUSEEVENTF_MOVE | devices.MOUSEEVENTF_ABSOLUTE | devices.MOUSEEVENTF_VIRTUALDESK
    return _mouse(flags, *motions.absolute(to, Rect(*map(devices.GetSystemMetrics, _SCREENS))))


def _mouse(flags: int, x: int = 0, y: int = 0, data: int = 0) -> INPUT:
    return INPUT(devices.INPUT_MOUSE, mi=MOUSEINPUT(x, y, data, flags))
