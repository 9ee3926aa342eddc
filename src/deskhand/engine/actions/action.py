"""What every action shares: its turn at the app, the guard, the person's right of way, and the observation."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial

from msgspec import structs

from deskhand.engine.actions import clipboard, cursor, focus, routes, settling
from deskhand.engine.actions.routes import Facts
from deskhand.engine.session import finding, page_logs, screenshots, targets
from deskhand.engine.session.call import Call
from deskhand.engine.session.finding import Found
from deskhand.engine.tree import scenes
from deskhand.engine.tree.rows import label_of
from deskhand.engine.tree.scenes import Baseline, Scene
from deskhand.model.apps import Window
from deskhand.model.debug import ignoring_codes, log
from deskhand.model.elements import Element, Role, State
from deskhand.model.errors import DeskhandError, quote, secure_field
from deskhand.model.geometry import Point
from deskhand.model.gestures import Click, Drag, Gesture, Need, Route
from deskhand.model.keys import COMMAND, Chord
from deskhand.model.results import ActionResult, Effect, Observation
from deskhand.model.targets import Target
from deskhand.model.traits import Traits
from deskhand.ports import Accessibility, Driver
from deskhand.ports.input import Pace

_PAUSE_SECONDS, _PERSON_PATIENCE_SECONDS = 1.0, 3.0
READ_BACK_SECONDS = 1.0
FILE_GIVEN = "it asked for a file, and was given it"
# How long a step of a batch may take to show a change, and an app to run a key that it has read.
_STEP_SECONDS, _LATE_KEY_SECONDS = 0.2, 0.15
# How long a window may take to follow a command that promises one, and a button or Return in a dialog.
_PROMISED_SECONDS, _DIALOG_SECONDS = 1.0, 0.5


@dataclass
class Act:
    call: Call
    target: Target
    window: Window
    driver: Driver
    scene: Scene
    _exits: AsyncExitStack
    foreground: bool
    found: Found | None = None
    route: Route | None = None
    confirmed: bool = False
    has_settled: bool = False
    notes: list[str] = field(default_factory=list)
    baseline: Baseline | None = None
    # The name of what was last pressed; empty for a key that does as much.
    pressed: str | None = None
    _is_in_front: bool = False

    @property
    def named(self) -> Found:
        """For a tool that requires an element."""
        assert self.found
        return self.found

    @property
    def element(self) -> Element:
        return self.named.element

    @property
    def accessibility(self) -> Accessibility:
        return self.driver.accessibility

    def choose(self, need: Need, has_action: bool = False, can_aim: bool = True) -> Route:
        call = self.call
        seat_pointer = call.settings.seat_pointer or not call.has_person
        offered = self.driver.input.background_routes(self.window, need)
        facts = Facts(self.driver.traits, need, self.foreground, has_action, can_aim, seat_pointer, offered)
        try:
            return routes.choose(facts)
        except DeskhandError as error:
            if not can_aim:
                raise
            self._raise_unless_foreground_may_serve(error)
            return routes.choose(facts._replace(foreground=True))

    def _raise_unless_foreground_may_serve(self, refusal: DeskhandError) -> None:
        """The Codex profile cannot ask for the foreground, so a setting decides."""
        call = self.call
        if not call.is_codex:
            raise refusal
        if call.settings.codex_foreground == "never":
            raise DeskhandError(
                "background_unavailable",
                f"{refusal.message} The setting codex_foreground is never.",
                "Use keys or set_value, or ask the person to set codex_foreground to ask or allow.",
            ) from None
        if call.has_person:
            call.gate.admit(self.window.app, "foreground")

    def lacks_route(self, need: Need) -> bool:
        """Whether this is a background action, and the back end has no way to send such input there."""
        offered = self.driver.input.background_routes(self.window, need)
        return not self.foreground and not routes.is_offered(Facts(self.driver.traits, need, offered=offered))

    def check_keys(self, chords: Sequence[Chord]) -> None:
        """Raises unless every one of them would reach the app. Only the foreground route passes through the desktop."""
        if self.choose(Need.KEYS) is not Route.FOREGROUND:
            return
        keymap = self.driver.keymap
        for chord in dict.fromkeys(chords):
            # On a Mac, Super is the key of the apps' own shortcuts.
            if (COMMAND == "ctrl" and _is_usual_desktop_shortcut(chord)) or (keymap and keymap.is_shortcut(chord)):
                raise DeskhandError(
                    "unsupported",
                    f"In the foreground, {chord} would reach the desktop instead of the app.",
                    "Use invoke_menu, or leave out delivery_mode: in the background a key goes to the app alone.",
                )
            if keymap and keymap.lacks(chord):
                raise DeskhandError(
                    "unsupported",
                    f"The desktop would drop {quote(str(chord))}, which the layout may lack. Nothing was sent.",
                    "Use set_value, or name a text field and leave out delivery_mode.",
                )

    def point(self, x: float, y: float) -> Point:
        return screenshots.to_screen(self.call.session.screenshots.get(self.window.key), self.window, x, y)

    async def prepare(self, route: Route, watch_pixels: bool = False) -> None:
        """The last step before input goes out."""
        call = self.call
        if route is Route.FOREGROUND and not self._is_in_front:
            await self._come_forward()
        if self.baseline is None:
            self.baseline = await settling.baseline(call, self.scene, watch_pixels or not self.scene.main.tree.root)
        self.route = route
        log.debug("route %s in %s", route, self.driver.traits.toolkit)

    async def through_accessibility(self) -> None:
        await self.prepare(Route.ACCESSIBILITY)
        await self._show_cursor(pulse=True)
        self.call.dispatched = True

    async def press_through_accessibility(self, found: Found) -> None:
        self.pressed = label_of(found.element)
        await self.run_action(found, "press", _promises_dialog(self.pressed))

    async def run_action(self, found: Found, action: str, may_open_dialog: bool) -> None:
        if may_open_dialog and self.driver.traits.is_unguarded:
            await _wait_for_pause(
                self.driver.input.keyboard_idle_seconds,
                "is working, and this desktop would give their keyboard to the dialog that this opens",
            )
        await self.through_accessibility()
        if not await self.accessibility.perform(*found, action):
            self.notes.append("the app declined the element's action")

    async def before_opening_menu(self) -> None:
        if self.driver.traits.menus_take_keys and not self.foreground:
            await _wait_for_pause(self.driver.input.keyboard_idle_seconds, "is typing, and a menu could take the keys")

    async def leave_as_it_is(self) -> None:
        """For an action that finds nothing left to do."""
        await self.prepare(self.route or Route.ACCESSIBILITY)

    async def send_pointer(self, route: Route, surface: Window, gesture: Gesture, watch_pixels: bool = False) -> None:
        await self.prepare(route, watch_pixels)
        self.driver.input.check_reach(surface, route, gesture.at)
        await self._show_cursor(isinstance(gesture, Click | Drag), surface, gesture.at)
        self.call.dispatched, self.call.touched.gesture = True, gesture
        await self.driver.input.pointer(surface, route, gesture)
        if isinstance(gesture, Drag):
            await self._show_cursor(False, surface, gesture.to)

    async def send_keys(
        self, chords: Sequence[Chord], watch_pixels: bool = False, pace: Pace | None = None, hold_s: float = 0
    ) -> None:
        if await self._run_from_menu_bar(chords[0]) and not (chords := chords[1:]):
            return
        route = self.choose(Need.KEYS)
        await self.prepare(route, watch_pixels)
        if not self.call.dispatched:
            await self._show_cursor(pulse=False)
        self.call.dispatched = True
        assert self.baseline
        self.baseline.is_by_keys, self.baseline.receiver = True, self.found and self.found.element.handle
        self.pressed = "" if chords[-1].key in ("Return", "KP_Enter", "Escape") else None
        for run, seconds in _with_pauses(self.driver.traits, self.scene, chords):
            await self.driver.input.keys(self.window, route, run, pace, hold_s)
            await asyncio.sleep(seconds)

    async def look(self, with_focus: bool = False, offscreen: bool = False) -> Scene:
        """The scene as it is now."""
        await self.call.backend.windows.caught_up(self.window)
        if not with_focus:
            return await self.call.scene(self.scene.main.window, offscreen)
        async with self.showing_focus():
            return await focus.scene_with_focus(self.call, self.scene.main.window, offscreen)

    @asynccontextmanager
    async def showing_focus(self, wanted: bool = True) -> AsyncIterator[None]:
        sender = self.driver.input
        is_seat = wanted and self.driver.traits.routes[Need.KEYS][0] is Route.SEAT and not self._is_in_front
        is_offered = is_seat and Route.SEAT in sender.background_routes(self.window, Need.KEYS)
        async with sender.showing_focus(self.window) if is_offered else nullcontext():
            yield

    async def read_back(self, is_as_asked: Callable[[Element], bool], found: Found | None = None) -> Element | None:
        """Reads the element until it is as asked, which confirms the action, or for a second."""
        look = partial(self.call.refresh, *(found or self.found or (self.window, self.element)))
        now = await self.call.waits.until("a read-back", READ_BACK_SECONDS, look, lambda e: not e or is_as_asked(e))
        self.confirmed = now is not None and is_as_asked(now)
        return now

    async def finish(self) -> ActionResult:
        assert self.baseline and self.route
        call, changed, observation = self.call, False, Observation()
        if self.pressed is not None and not self.confirmed:
            self.baseline.is_command = True
            in_dialog = _DIALOG_SECONDS if self.window.kind == "dialog" else 0
            self.baseline.window_seconds = _PROMISED_SECONDS if _promises_dialog(self.pressed) else in_dialog
        self.baseline.is_explained = bool(self.notes)
        is_alone = call.baselines is None
        patience = 0 if self.confirmed else settling.PATIENCE_SECONDS if is_alone else _STEP_SECONDS
        try:
            if self.target.observe and call.observes:
                changed, observation = await settling.observe(call, self.baseline, patience, report=is_alone)
                self.has_settled = True
            else:
                await call.backend.windows.caught_up(self.window)
        except DeskhandError as error:
            if error.code != "app_not_responding":
                raise
            self.notes.append("the app is still busy with this; read the window again soon")
        if self.driver.traits.menus_take_keys and any(each.kind == "popup" for each in observation.opened):
            self.notes.append("an open menu lies over the person's windows and may take their keys, so close it soon")
        if observation.opened and not self._is_in_front and self.driver.traits.is_unguarded:
            self.notes.append("this desktop gives a new window the person's focus")
        if page := self.driver.page:
            with ignoring_codes("window_not_found", "app_not_responding"):
                news = await page_logs.news(call, page, self.window, with_sent=not (changed or self.confirmed))
                changed |= any(each.startswith("downloaded") for each in news)
                observation.notes = [each for each in observation.notes if not news or each != settling.ONLY_FOCUS]
                observation.notes += news
            if page.has_asked_for_file(self.window, self.baseline.taken_at) and FILE_GIVEN not in self.notes:
                self.notes.append("it asked for a file: use set_value on it, with the file's path")
            elif self.has_settled and page.is_busy(self.window, self.baseline.taken_at):
                self.notes.append("the page is still waiting for its server: use wait_for")
        call.session.acted_at = time.monotonic()
        effect: Effect = "confirmed" if self.confirmed else "changed" if changed else "unknown"
        observation.notes[:0] = self.notes
        return ActionResult(effect, self.route.value, **structs.asdict(observation))

    async def _run_from_menu_bar(self, chord: Chord) -> bool:
        """Presses the item of a shortcut that an app which is behind would ignore. False if the keys are to be sent."""
        menu_bar = self.driver.menu_bar
        if not (menu_bar and COMMAND in chord.modifiers and self.choose(Need.KEYS) is Route.EVENTS):
            return False
        is_awake, item = await menu_bar.wake(self.window), await menu_bar.item_for(self.window, chord)
        if item and State.DISABLED not in item.states:
            clipboard.check_element(self.call, item)
            await self.press_through_accessibility(Found(self.window, item))
            return True
        # With an arrow or BackSpace, it is the text field that takes the keys.
        if len(chord.key) == 1 and (item or not is_awake):
            self._raise_unless_foreground_may_serve(disabled_behind(item) if item else _ignored_behind(chord))
            self.foreground = True
            self.check_keys([chord])
        return False

    async def _show_cursor(self, pulse: bool, surface: Window | None = None, point: Point | None = None) -> None:
        # A menu command has no place in the window.
        is_exact = not (pulse and point is None and self.found is None)
        if surface is None or point is None:
            element = self.found.element if self.found else next(reversed(self.scene.focused()), None)
            area = element.visible if element else None
            surface = self.scene.surface_of(self.window, element) if element else self.window
            point = (area or self.window.bounds).centre
        await cursor.aim(self.call, [surface, self.window, self.scene.main.window], point, pulse, is_exact)

    async def _come_forward(self) -> None:
        call, sender = self.call, self.driver.input
        if call.has_person:
            await _wait_for_pause(
                lambda: min(sender.keyboard_idle_seconds(), sender.pointer_idle_seconds()),
                "is using the keyboard or the mouse",
            )
            session, app = quote(call.session.name, 40), quote(self.window.app.name, 40)
            await call.desk.audience.announce(f"{session} is using your keyboard and pointer in {app}")
        await self._exits.enter_async_context(sender.attention(self.window, Route.FOREGROUND))
        self._is_in_front = True
        await call.backend.windows.caught_up(self.window)


@asynccontextmanager
async def acting(
    call: Call, target: Target, *, with_focus: bool = False, allow_disabled: bool = False
) -> AsyncIterator[Act]:
    begin = partial(_acting, call, target, with_focus, allow_disabled)
    async with AsyncExitStack() as exits:
        try:
            act = await exits.enter_async_context(begin())
        except DeskhandError as error:
            # An app's name means its popup only while that is open, and a list of suggestions closes by itself.
            was_popup = call.window and call.window.kind == "popup" and (target.window_id, target.token) == (None, None)
            if error.code != "window_not_found" or error.dispatched or not was_popup:
                raise
            act = await exits.enter_async_context(begin())
        yield act


@asynccontextmanager
async def _acting(call: Call, target: Target, with_focus: bool, allow_disabled: bool) -> AsyncIterator[Act]:
    backend, window = call.backend, targets.find_window(call, target)
    async with AsyncExitStack() as exits:
        await exits.enter_async_context(call.desk.turn_at(window.pid))
        # Things may have changed while waiting for the turn.
        pid, window = window.pid, targets.find_window(call, target)
        await let_the_person_finish(call, window)
        _refuse_if_blocked(call, window)
        exits.enter_context(
            backend.guard.watching(lambda other: other == pid or backend.apps.descends_from(other, pid), window)
        )
        driver = backend.driver(window)
        driver.capture.keep_drawn(window)
        # A browser's page takes everything from behind, and the person's keyboard would reach the browser itself.
        foreground = target.foreground and not (driver.page and driver.page.is_browser)
        act = Act(call, target, window, driver, Scene([], []), exits, foreground)
        exits.callback(_doubt_unless_seen, act, with_focus)
        await exits.enter_async_context(driver.input.attention(window, Route.EVENTS))
        await backend.windows.caught_up(window)
        # No toolkit reports all that follows from becoming the active window, and keys must not go by an old focus.
        afresh, call.desk.last_acted_in = call.desk.last_acted_in != window.id, window.id
        async with act.showing_focus(with_focus):
            act.scene = await (
                focus.scene_with_focus(call, window) if with_focus else call.scene(window, afresh=afresh)
            )
        call.touched.before = act.scene
        if driver.page:
            page_logs.mark(call, driver.page, window)
        if target.names_element:
            first = act.scene.main.window
            act.found, act.scene = await finding.find(call, target, act.scene)
            call.touched.element, call.touched.before = act.element, act.scene
            if not allow_disabled:
                act.found = await finding.once_enabled(call, act.found)
            check_usable(call, act.element, allow_disabled)
            if target.selector and (remark := finding.remark_on_match(target.selector, act.element)):
                act.notes.append(remark)
            if State.DOUBTFUL in act.element.states:
                act.notes.append("its row is a doubtful reading, so the picture may say something else there")
            if act.found.window.modal or act.scene.main.window.id != first.id:
                act.window = act.found.window
            _refuse_if_blocked(call, act.found.window)
        yield act


def _doubt_unless_seen(act: Act, with_focus: bool) -> None:
    """The app may not have drawn the effect yet, or may just have lost a focus that was lent."""
    if act.scene.parts and (with_focus or not act.has_settled or act.route in (Route.SEAT, Route.FOREGROUND)):
        act.call.desk.trees.of(act.scene.main.window).doubt()


def check_usable(call: Call, element: Element, allow_disabled: bool = False) -> None:
    if State.PASSWORD in element.states and not call.may_fill_password(element):
        raise secure_field()
    if State.DISABLED in element.states and element.role != Role.TEXT and not allow_disabled:
        raise DeskhandError(
            "element_disabled",
            f"{element.role} {quote(element.name)} is disabled.",
            "Do first whatever the app needs to enable it.",
        )


def disabled_behind(item: Element) -> DeskhandError:
    return DeskhandError(
        "background_unavailable",
        f"The menu item {quote(item.name)} is disabled, as many are while their app is behind. It was not run.",
        "Pass delivery_mode=foreground. If it is disabled there too, do first whatever the app needs to enable it.",
    )


def _ignored_behind(chord: Chord) -> DeskhandError:
    return DeskhandError(
        "background_unavailable",
        f"No menu item was found for {chord}, and the app ignores the keys while it is behind. They were not sent.",
        "Pass delivery_mode=foreground.",
    )


def _promises_dialog(name: str) -> bool:
    return name.endswith(("…", "..."))


def _with_pauses(traits: Traits, scene: Scene, chords: Sequence[Chord]) -> Iterator[tuple[Sequence[Chord], float]]:
    """The keys in runs, each with the time to wait after it."""
    is_editing = any(each.role in (Role.TEXTBOX, Role.SPINBUTTON) for each in scene.focused())
    has_keypad = any(each.role == Role.BUTTON and len(each.name) == 1 for _, each in scene.elements())
    if traits.delays_button_keys and has_keypad and not is_editing:
        start = 0
        for end in range(1, len(chords) + 1):
            if end == len(chords) or chords[end] in chords[start:end]:
                yield chords[start:end], _LATE_KEY_SECONDS
                start = end
    else:
        is_late = traits.delays_shortcuts and (chords[-1].modifiers or len(chords[-1].key) > 1)
        yield chords, _LATE_KEY_SECONDS if is_late else 0


def _is_usual_desktop_shortcut(chord: Chord) -> bool:
    key, held = chord
    return (
        "super" in held
        or key in ("Super_L", "Print")
        or {"ctrl", "alt"} <= held
        or ("ctrl" in held and key == "Escape")
        or ("alt" in held and (key in ("Tab", "Escape", " ", "`") or (key[0] == "F" and len(key) > 1)))
    )


def _refuse_if_blocked(call: Call, window: Window) -> None:
    if window.kind != "popup" and (dialog := scenes.blocking_dialog(window, call.backend.windows.all())):
        raise DeskhandError(
            "element_disabled",
            f"The window is blocked by a modal {targets.describe(call, dialog)}.",
            "Deal with that dialog first.",
        )


async def let_the_person_finish(call: Call, window: Window) -> None:
    backend = call.backend

    def idle_seconds() -> float:
        active = backend.windows.active_id()
        is_in_app = any(each.id == active and each.pid == window.pid for each in backend.windows.all())
        return backend.driver(window).input.keyboard_idle_seconds() if is_in_app else _PAUSE_SECONDS

    await _wait_for_pause(idle_seconds, f"is typing in {quote(window.app.name)}")


async def _wait_for_pause(idle_seconds: Callable[[], float], doing: str) -> None:
    deadline = time.monotonic() + _PERSON_PATIENCE_SECONDS
    while (idle := idle_seconds()) < _PAUSE_SECONDS:
        if time.monotonic() + _PAUSE_SECONDS - idle > deadline:
            raise DeskhandError("person_active", f"The person {doing}.", "Try again in a little while.")
        await asyncio.sleep(_PAUSE_SECONDS - idle)
