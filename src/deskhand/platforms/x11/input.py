"""The Input port on X11: sends a gesture or keys over the route that the engine chose."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext, suppress

from xcffib import ConnectionException

from deskhand.model.apps import Toolkit, Window
from deskhand.model.debug import ignoring, ignoring_codes
from deskhand.model.errors import DeskhandError, app_not_responding, window_closed
from deskhand.model.geometry import Point
from deskhand.model.gestures import (
    PRESS_SECONDS,
    Click,
    Drag,
    DragPart,
    Gesture,
    Hover,
    Need,
    Part,
    Route,
    Timetable,
    is_multiple_click,
    leaves_down,
    modifiers_of,
    parts_of,
)
from deskhand.model.keys import Chord
from deskhand.model.limits import APP_SILENCE_SECONDS, SLOW_KEY_SECONDS
from deskhand.platforms.foreground_policy import Foreground, check_is_for_apps, unsendable
from deskhand.platforms.x11 import events, keymap, steps, xtest_input
from deskhand.platforms.x11.attention import Attention
from deskhand.platforms.x11.clocks import Clocks
from deskhand.platforms.x11.display import PERSON_KEYBOARD, PERSON_POINTER, Display, XError
from deskhand.platforms.x11.foreground import X11Primitives
from deskhand.platforms.x11.guard.link import X11Guard
from deskhand.platforms.x11.hand import NOWHERE, Hand
from deskhand.platforms.x11.keymap import Stroke
from deskhand.platforms.x11.steps import Burst, Key
from deskhand.ports import Windows
from deskhand.ports.input import Pace

# Lent keycodes stay this long, because every change of the keymap makes every app on the desktop reload it.
_LOAN_SECONDS = 30.0
_WATCH_SECONDS, _GRAB_SECONDS = 0.05, 0.3
# A desktop may listen for these on every keyboard, the seat's too.
_SESSION_KEYS = ("PowerOff", "PowerDown", "Sleep", "Suspend", "Standby", "Hibernate", "LogOff", "ScreenSaver", "RFKill")


class X11Input:
    def __init__(self, display: Display, windows: Windows, guard: X11Guard) -> None:
        self._display = display
        self._windows = windows
        self._clocks = Clocks(display)
        self._events = events.EventSender(display, self._clocks)
        self._guard = guard
        self._primitives = X11Primitives(display, windows, guard)
        self._foreground = Foreground(self._primitives)
        self._attention = Attention(display, windows, guard, self._escape)
        self._loan_lock, self._holes_lock = asyncio.Lock(), asyncio.Lock()
        self._loan_expiry: asyncio.TimerHandle | None = None
        # Asks through accessibility whether the app runs.
        self.ping: Callable[[Window], Awaitable[bool]] | None = None
        guard.on_person_arrives = self._attention.release
        # A daemon that crashed may have left some lent.
        self._take_back_keycodes()
        display.sync()

    def keyboard_idle_seconds(self) -> float:
        return self._clocks.idle_seconds(PERSON_KEYBOARD)

    def pointer_idle_seconds(self) -> float:
        return self._clocks.idle_seconds(PERSON_POINTER)

    def background_routes(self, window: Window, need: Need) -> Collection[Route]:
        return Route.EVENTS, Route.SEAT

    def release(self, window: Window) -> None:
        """Ends the app's belief that it is active, before it gets the real focus."""
        self._attention.release(window.pid)

    def close(self) -> None:
        self._guard.close()
        # At logout the server may end in the same moment, and takes all of this with it.
        with ignoring(ConnectionException):
            self._attention.release_all()
            self._take_back_keycodes()
            self._display.sync()

    @asynccontextmanager
    async def attention(self, window: Window, route: Route) -> AsyncIterator[None]:
        if route is Route.FOREGROUND:
            self.release(window)
            async with self._foreground.borrowing(window):
                yield
        else:
            async with self._attention.given_to(window):
                yield

    @asynccontextmanager
    async def showing_focus(self, window: Window) -> AsyncIterator[None]:
        with self._guard.showing_focus(
            self._attention.seat_of(window).number, self._attention.keyboard_target(window).id
        ):
            await self._windows.caught_up(window)
            yield

    def check_sendable(self, window: Window, route: Route, wanted: Gesture | Chord) -> None:
        if isinstance(wanted, Chord):
            if route is Route.FOREGROUND:
                check_is_for_apps(wanted)
            elif route is Route.SEAT and wanted.key.removeprefix("XF86") in _SESSION_KEYS:
                raise unsendable(f"{wanted} could reach the desktop instead of the app")
            return
        if names := modifiers_of(wanted) | (wanted.drop_modifiers if isinstance(wanted, Drag) else frozenset()):
            keymap.Layout(self._display).modifiers(names)
        if route is Route.FOREGROUND:
            xtest_input.buttons_for(self._display, PERSON_POINTER, steps.burst_of(parts_of(wanted, 1)[0]))

    def check_reach(self, window: Window, route: Route, point: Point) -> None:
        if route is Route.FOREGROUND:
            self._primitives.check_reach(window, point)
        if route is Route.SEAT and not self._display.area(self._display.root).contains(point):
            raise DeskhandError(
                "background_unavailable",
                "That part of the window is off the screen, where a pointer cannot go.",
                "Move or resize the window with manage_window.",
            )
        if route is Route.SEAT and not self._display.viewable([window.id]):
            raise DeskhandError(
                "background_unavailable",
                "The window is minimised or on another workspace, where a pointer cannot go.",
                "Use manage_window with action restore.",
            )

    async def keys(
        self, window: Window, route: Route, chords: Sequence[Chord], pace: Pace | None = None, hold_s: float = 0
    ) -> None:
        layout, keyboards = keymap.Layout(self._display), [self._display]
        async with AsyncExitStack() as held:
            if layout.needs_loans(chords):
                await held.enter_async_context(self._borrowing_keycodes(window))
                layout = keymap.Layout(self._display)
            if route is not Route.FOREGROUND:
                # An adopted app may read either keyboard's map, whichever route the keys take.
                seat = self._attention.seat_of(window)
                seat.match_layout(layout)
                keyboards.append(seat.display)
            for run in layout.runs(chords):
                if keymap.lend(keyboards, run.loans):
                    await self._windows.caught_up(window)
                    # Or a backlog of reloads would freeze the person's window manager.
                    await self._windows.manager_caught_up()
                for strokes in [[each] for each in run.strokes] if pace or hold_s else [run.strokes]:
                    await self._strokes(self._attention.keyboard_target(window), route, strokes, hold_s)
                    await self._wait_for_keys(window, len(strokes))
                    if pace:
                        await pace()

    async def _wait_for_keys(self, window: Window, count: int) -> None:
        """GTK 3 waits for a screen reader at each key, and meanwhile answers only through accessibility."""
        deadline = time.monotonic() + APP_SILENCE_SECONDS + SLOW_KEY_SECONDS * (count - 1)
        while True:
            with ignoring_codes("app_not_responding"):
                await self._windows.caught_up(window)
                return
            if time.monotonic() >= deadline or not (self.ping and await self.ping(window)):
                raise app_not_responding(window.app.name)

    async def pointer(self, window: Window, route: Route, gesture: Gesture) -> None:
        try:
            if route is Route.FOREGROUND:
                await self._foreground.pointer(window, gesture)
            else:
                await self._point_behind(window, route, gesture)
        except XError:
            raise window_closed(window.app.name) from None
        if route is Route.EVENTS and not isinstance(gesture, Hover) and window.kind != "popup":
            with ignoring(XError):
                self._events.leave(window.id, gesture.at)

    async def _point_behind(self, window: Window, route: Route, gesture: Gesture) -> None:
        parts, timetable = parts_of(gesture, steps.NOTCHES_PER_BURST), Timetable()
        layout = keymap.Layout(self._display) if any(map(modifiers_of, parts)) else None
        if layout:
            self._attention.seat_of(window).match_layout(layout)
        async with AsyncExitStack() as exits:
            if isinstance(gesture, Drag):
                await exits.enter_async_context(self._clear_path(window, gesture))
            other = exits.enter_context(self._hand(window, Route.EVENTS))
            hand = exits.enter_context(self._hand(window, route, gesture.at))
            # Qt hears the seat's pointer, and not its keys.
            if layout and route is Route.SEAT and window.app.toolkit is Toolkit.QT:
                self._send(other, [Key(code, True, mask) for code, mask in layout.modifiers(modifiers_of(gesture))])
                await self._windows.caught_up(window)
            for done, part in enumerate(parts, 1):
                held = layout.modifiers(modifiers_of(part)) if layout else ()
                # A toolkit may take keys by a slower path than the pointer.
                if route is Route.EVENTS and (keys := hand.pressing(held)):
                    self._send(hand, keys)
                    await self._windows.caught_up(window)
                grabs = _grabs_harmfully(window, part) and not hand.button
                async with self._denying_grab(window) if grabs and not is_multiple_click(gesture) else nullcontext():
                    self._send(hand, hand.steps_for(part, held))
                if done == len(parts):
                    break
                if not is_multiple_click(gesture):
                    # A press may well keep the app busy.
                    with ignoring_codes(*("app_not_responding",) * isinstance(gesture, Click)):
                        await self._windows.caught_up(window)
                await self._wait(window, max(timetable.seconds_after(part), steps.BURST_SECONDS))

    @asynccontextmanager
    async def _denying_grab(self, window: Window) -> AsyncIterator[None]:
        """At a press Chromium grabs every pointer until the release, and takes the person's entering for a release.

        LibreOffice grabs the seat's, and extends a selection to where that is parked. So the pointers are held until
        the app has tried. What the person does meanwhile is only delayed.
        """
        with self._guard.holding_pointers(self._attention.seat_of(window).number):
            yield
            with suppress(TimeoutError):
                async with asyncio.timeout(_GRAB_SECONDS):
                    await self._windows.caught_up(window)

    @asynccontextmanager
    async def _clear_path(self, window: Window, drag: Drag) -> AsyncIterator[None]:
        """For drag and drop an app looks for the window on top, and would offer its data to the person's."""
        # One drag at a time, or one would take the other's holes for a window's own shape.
        async with self._holes_lock:
            with self._guard.uncovering(Hand(Route.EVENTS, window.id), [drag.at, *drag.path()]):
                yield
                with ignoring_codes("app_not_responding"):
                    await self._windows.caught_up(window)

    async def _escape(self, window: Window) -> None:
        await self.keys(window, Route.SEAT if window.app.toolkit is Toolkit.GTK4 else Route.EVENTS, [Chord("Escape")])

    async def _strokes(self, window: Window, route: Route, strokes: Sequence[Stroke], hold_s: float) -> None:
        if not any(each.id == window.id for each in self._windows.all()):
            raise window_closed(window.app.name)
        if route is Route.FOREGROUND:
            await self._foreground.keys(window, strokes, hold_s)
            return
        seat = self._attention.seat_of(window)
        # Losing the focus ends a hold. A short press goes without, since it may close the window that has the focus.
        keeps_focus = route is Route.SEAT and hold_s > PRESS_SECONDS
        showing = self._guard.showing_focus(seat.number, window.id) if keeps_focus else nullcontext()
        with showing, self._hand(window, route) as hand:
            self._send(hand, steps.presses(strokes[0]) if hold_s else steps.taps(strokes))
            if hold_s:
                with ignoring_codes("app_not_responding"):
                    await self._windows.caught_up(window)
                await self._wait(window, hold_s)

    @contextmanager
    def _hand(self, window: Window, route: Route, origin: Point = NOWHERE) -> Iterator[Hand]:
        focus, seat = self._attention.keyboard_target(window), self._attention.seat_of(window)
        hand = Hand(route, window.id, focus.id, seat.number, origin)
        try:
            yield hand
        finally:
            if hand.is_down:
                self._send(hand, hand.releases())

    def _send(self, hand: Hand, burst: Burst) -> None:
        after = Hand(hand.route)
        after.note(*burst)
        if hand.route is Route.EVENTS and not (hand.is_down or after.is_down):
            self._events.send(hand, burst)
        else:
            self._guard.send(hand, burst)

    async def _wait(self, window: Window, seconds: float) -> None:
        """With something held down, so a long one raises once the person has moved into the app."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            await asyncio.sleep(min(left, _WATCH_SECONDS))
            if seconds > PRESS_SECONDS:
                self._attention.seat_of(window)

    @asynccontextmanager
    async def _borrowing_keycodes(self, window: Window) -> AsyncIterator[None]:
        async with self._loan_lock:
            if self._loan_expiry:
                self._loan_expiry.cancel()
            try:
                yield
            except asyncio.CancelledError:
                # The app must read its keys before their meaning can change again.
                with ignoring(DeskhandError):
                    await self._windows.caught_up(window)
                raise
            finally:
                self._loan_expiry = asyncio.get_running_loop().call_later(_LOAN_SECONDS, self._take_back_keycodes)

    def _take_back_keycodes(self) -> None:
        keymap.take_back([self._display, *(each.display for each in self._attention.seats)])


def _grabs_harmfully(window: Window, part: Part) -> bool:
    if not (isinstance(part, DragPart) and leaves_down(part)):
        return False
    # LibreOffice's context menu needs its grab.
    toolkit = window.app.toolkit
    return toolkit is Toolkit.CHROMIUM or (toolkit is Toolkit.LIBREOFFICE and part.button == "left")
