"""The rules of foreground input, on a system that exists only in memory."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from deskhand.model.apps import App, Window
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Point, Rect
from deskhand.model.gestures import Click, Drag, DragPart, Hover, Wheel, modifiers_of
from deskhand.platforms import foreground_policy
from deskhand.platforms.foreground_policy import Foreground

AREA = Rect(0, 0, 400, 300)
WINDOW = Window(1, 100, App("Editor", "editor", "editor"), "Notes", AREA, AREA)
HOME, START, ELSEWHERE = Point(700, 500), Point(10, 20), Point(600, 50)
DRAG = Drag(START, Point(110, 70), frozenset({"ctrl"}))


class System:
    notches_at_once, pointer_slack = 3, 0

    def __init__(self):
        self.sent, self.put_back = [], []
        self.at, self.focus = HOME, "person"
        self.is_held = self.has_typed = self.is_closed = self.is_locked = False
        # What happens once so many things have been sent.
        self.after = {}

    def is_anything_held(self):
        return self.is_held

    async def begin(self, window):
        self.has_typed = False
        return self.at

    def has_person_input(self):
        return self.has_typed

    @asynccontextmanager
    async def lending_focus(self, window):
        self.focus = "person" if self.is_locked else "app"
        try:
            self._happen()
            yield
        finally:
            self.focus = "person"
            self.put_back.append("focus")

    async def has_come_forward(self, window):
        return self.focus == "app"

    def has_focus(self, window):
        return self.focus == "app"

    def is_open(self, window):
        return not self.is_closed

    def pointer(self):
        return self.at

    async def wait_for_presses(self):
        pass

    async def put_pointer(self, at):
        self.at = at
        self.put_back.append("pointer")

    async def send_keys(self, window, keys):
        self.sent.append(keys)
        await self.pause(window, None)

    async def send_pointer(self, window, part):
        self.sent.append(part)
        if getattr(part, "phase", None) != "abort":
            self.at = Point(min(part.at.x, 799), part.at.y)

    async def pause(self, window, after):
        self._happen()
        await asyncio.sleep(0)

    def _happen(self):
        self.after.pop(len(self.sent), lambda: None)()

    def change(self, count, **facts):
        self.after[count] = lambda: vars(self).update(facts)

    def phases(self):
        return [each.phase for each in self.sent if isinstance(each, DragPart)]


@pytest.fixture
def system(monkeypatch):
    monkeypatch.setattr(foreground_policy, "_FOCUS_SECONDS", 0.05)
    return System()


async def act(foreground, *inputs):
    async with foreground.borrowing(WINDOW):
        for each in inputs:
            await (foreground.keys if isinstance(each, str) else foreground.pointer)(WINDOW, each)


def send(system, *inputs):
    asyncio.run(act(Foreground(system), *inputs))


def refusal(system, *inputs):
    with pytest.raises(DeskhandError) as raised:
        send(system, *inputs)
    return raised.value.code


def test_the_pointer_goes_back_and_then_the_focus(system):
    send(system, Click(START), "a")
    assert system.sent == [Hover(START), Click(START), "a"]
    assert (system.at, system.put_back) == (HOME, ["pointer", "focus"])


def test_keys_leave_the_pointer_alone(system):
    send(system, *"ab")
    assert (system.sent, system.put_back) == (["a", "b"], ["focus"])


def test_a_drag_travels_and_ends_exactly_where_it_was_asked_to(system):
    send(system, DRAG)
    assert system.phases() == ["down", *["move"] * 12, "up"]
    assert [each.at for each in system.sent[1:]] == [
        *(Point(10 + 10 * n, 20 + 5 * n) for n in range(11)),
        *[DRAG.to] * 3,
    ]
    assert {modifiers_of(each) for each in system.sent[1:]} == {DRAG.modifiers}


def test_a_long_scroll_goes_in_parts_that_add_up(system):
    send(system, Wheel(START, "down", 7))
    assert [each.notches for each in system.sent[1:]] == [3, 3, 1]


def test_nothing_is_touched_while_the_person_holds_a_key(system):
    system.is_held = True
    assert refusal(system, "a") == "person_active"
    assert system.sent == system.put_back == []


@pytest.mark.parametrize(
    ("facts", "code"),
    [({}, "background_occluded"), ({"is_closed": True}, "window_not_found"), ({"has_typed": True}, "person_active")],
)
def test_nothing_is_sent_to_a_window_that_does_not_come_forward(system, facts, code):
    system.is_locked = True
    system.change(0, **facts)
    assert refusal(system, "a") == code
    assert (system.sent, system.put_back) == ([], ["focus"])


@pytest.mark.parametrize("inputs", ["abcdef", [Wheel(START, "up", 30)], [DRAG]], ids=["keys", "wheel", "drag"])
@pytest.mark.parametrize(
    ("facts", "code"),
    [
        ({"has_typed": True}, "person_active"),
        ({"at": ELSEWHERE}, "person_active"),
        ({"focus": "another"}, "person_active"),
        ({"focus": "another", "is_closed": True}, "window_not_found"),
    ],
    ids=["typing", "motion", "focus", "closing"],
)
def test_input_stops_midway_and_a_pointer_that_the_person_took_stays_theirs(system, inputs, facts, code):
    system.change(3, **facts)
    assert refusal(system, *inputs) == code
    assert len(system.sent) == 3 + (inputs == [DRAG])
    assert system.phases() == (["down", "move", "abort"] if inputs == [DRAG] else [])
    assert (system.at, system.focus) == (facts.get("at", HOME), "person")


def test_a_drag_that_is_stopped_presses_no_modifier_in_the_persons_window(system):
    system.change(3, has_typed=True)
    refusal(system, DRAG)
    assert modifiers_of(system.sent[-1]) == frozenset()


def test_no_button_is_let_go_that_was_never_pressed(system):
    system.change(1, has_typed=True)
    assert refusal(system, DRAG) == "person_active"
    assert system.sent == [Hover(START)]


@pytest.mark.parametrize("error", [asyncio.CancelledError, OSError])
def test_cancellation_or_an_error_lets_go_of_the_button_and_puts_everything_back(system, error):
    def end():
        if error is OSError:
            raise OSError
        asyncio.current_task().cancel()

    system.after[3] = end
    with pytest.raises(error):
        send(system, DRAG)
    assert system.phases() == ["down", "move", "abort"]
    assert (system.at, system.put_back) == (HOME, ["pointer", "focus"])


def test_the_focus_goes_back_even_if_the_pointer_cannot(system):
    async def refuse(at):
        raise DeskhandError("approval_denied", "Stopped.", "")

    system.put_pointer = refuse
    send(system, Click(START))
    assert system.put_back == ["focus"]


def test_a_pointer_held_at_the_screens_edge_is_not_taken_for_the_persons(system):
    send(system, Drag(START, Point(2000, 20)))
    assert (system.phases()[-1], system.at) == ("up", HOME)


def test_a_pointer_that_arrives_late_is_not_taken_for_the_persons(system):
    async def post(window, part):
        system.sent.append(part)

    system.send_pointer = post
    system.change(1, at=START)
    send(system, Click(START))
    assert (system.sent[-1], system.at) == (Click(START), HOME)


def test_a_pointer_that_cannot_be_followed_still_goes_back(system):
    system.pointer = lambda: None
    send(system, Click(START))
    assert system.put_back == ["pointer", "focus"] and system.at == HOME


def test_two_actions_take_turns_and_one_that_is_stopped_does_not_stop_the_next(system):
    async def both():
        foreground = Foreground(system)
        return await asyncio.gather(act(foreground, *"abc"), act(foreground, *"xyz"), return_exceptions=True)

    system.change(2, has_typed=True)
    first, second = asyncio.run(both())
    assert (first.code, second, "".join(system.sent)) == ("person_active", None, "abxyz")
