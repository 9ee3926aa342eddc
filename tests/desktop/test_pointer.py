"""Every gesture by pixel on every toolkit, at both scales, judged by the raw events that the app logs."""

import sys
import time
from contextlib import suppress
from functools import partial

import pytest
from PIL import ImageChops
from xcffib import xproto

from support.browsers import browser_command
from support.desk import APPS
from support.waiting import until

PADS = {
    "gtk3": ["/usr/bin/python3", APPS / "gtk_pad.py", "{log}", "3"],
    "gtk4": ["/usr/bin/python3", APPS / "gtk_pad.py", "{log}", "4"],
    "qt": [sys.executable, APPS / "qt_pad.py", "{log}"],
}


def perform_every_gesture(agent, pid, events, origin=(0, 0)):
    def expect(tool, arguments, **fields):
        before = len(events())
        shifted = {name: value + origin[name[-1] == "y"] for name, value in arguments.items() if name[-1] in "xy"}
        agent(tool, pid=pid, observe=False, **arguments | shifted)
        with suppress(AssertionError):
            until(lambda: any(fields.items() <= each.items() for each in events()[before:]), 5)
        assert any(fields.items() <= each.items() for each in events()[before:]), events()[before:]

    for number, button in enumerate(("left", "middle", "right"), 1):
        expect("click", {"x": 40 * number, "y": 50, "button": button}, kind="press", x=40 * number, y=50, button=number)
    for count in (2, 3):
        expect("click", {"x": 60 * count, "y": 100, "count": count}, kind="press", count=count)
    # Two separate clicks in one place are not a double click.
    for _ in range(2):
        expect("click", {"x": 300, "y": 100, "modifiers": ["ctrl"]}, kind="press", count=1, ctrl=True)
    expect("hover", {"x": 222, "y": 144}, kind="move", x=222, y=144)
    expect("drag", {"from_x": 50, "from_y": 200, "to_x": 350, "to_y": 240}, kind="dragged", x=300, y=40)
    for direction in ("down", "up"):
        expect("scroll", {"x": 200, "y": 200, "direction": direction}, kind="wheel", down=direction == "down")


@pytest.mark.parametrize("scale", ["1", "2"])
@pytest.mark.parametrize("toolkit", PADS)
def test_native_toolkits(toolkit, scale, covered, agent, desk):
    desk.settings.write_text("clipboard = true")
    app = covered(PADS[toolkit], environment={"GDK_SCALE": scale, "QT_SCALE_FACTOR": scale})
    agent("manage_window", pid=app.pid, action="move", x=613, y=271)
    agent("get_window_state", pid=app.pid)
    perform_every_gesture(agent, app.pid, app.events)


@pytest.mark.parametrize("toolkit", PADS)
def test_native_toolkits_in_the_foreground(toolkit, start, witness, agent, desk):
    desk.settings.write_text("clipboard = true")
    app = start(PADS[toolkit])
    witness.take_over()
    agent("get_window_state", pid=app.pid)
    perform_every_gesture(partial(agent, delivery_mode="foreground"), app.pid, app.events)
    assert witness.disturbances() == []


def hold_presses(witness, app, button):
    """As xfwm4 does, it stops the pointer's events at each press, until `pass_press_on`."""
    frame, mode = witness.core.QueryTree(app.window_id).reply().parent, xproto.GrabMode
    grab = False, frame, xproto.EventMask.ButtonPress, mode.Sync, mode.Async, 0, 0, button, 0
    witness.core.GrabButtonChecked(*grab).check()


def pass_press_on(witness):
    time.sleep(0.1)
    witness.core.AllowEventsChecked(xproto.Allow.ReplayPointer, 0).check()


@pytest.mark.parametrize(("direction", "button"), [("down", 5), ("right", 7)])
def test_foreground_notches_that_a_slow_window_manager_holds_reach_the_app(direction, button, start, witness, agent):
    app = start(PADS["qt"])
    witness.take_over()
    agent("get_window_state", pid=app.pid)
    home = witness.pointer()
    hold_presses(witness, app, button)
    turn = {"direction": direction, "notches": 5}
    call = agent.begin("scroll", pid=app.pid, x=200, y=200, **turn, observe=False, delivery_mode="foreground")
    while not (call.done() and witness.pointer() == home):
        pass_press_on(witness)
    agent.finish(call)
    until(lambda: sum(each["kind"] == "wheel" for each in app.events()) == 5, 5)


def test_a_pointer_that_the_person_moves_while_a_press_is_held_stays_theirs(start, witness, agent):
    app = start(PADS["qt"])
    witness.take_over()
    agent("get_window_state", pid=app.pid)
    hold_presses(witness, app, 5)
    turn = {"direction": "down", "notches": 1}
    call = agent.begin("scroll", pid=app.pid, x=200, y=200, **turn, observe=False, delivery_mode="foreground")
    until(lambda: witness.core.QueryPointer(witness.root).reply().mask & xproto.KeyButMask.Button5, 10)
    # Time for the scroll to reach its end, where it waits for the press.
    time.sleep(0.3)
    witness.move(5, 5)
    while not call.done():
        pass_press_on(witness)
    agent.finish(call)
    assert witness.pointer() == (5, 5)


def test_a_foreground_drag_lets_go_when_the_person_takes_the_pointer(start, witness, agent):
    app = start(PADS["gtk3"])
    witness.take_over()
    agent("get_window_state", pid=app.pid)

    def is_button_down():
        return witness.core.QueryPointer(witness.root).reply().mask & xproto.KeyButMask.Button1

    call = agent.begin("drag", pid=app.pid, from_x=50, from_y=200, to_x=350, to_y=240, delivery_mode="foreground")
    while not (is_button_down() or call.done()):
        pass
    while not call.done():
        witness.move(5, 5)
    assert call.result().content[0].text.startswith("person_active")
    assert not is_button_down() and witness.focus() == witness.window


def test_a_foreground_click_off_the_screen_is_refused(start, witness, agent):
    app = start(PADS["gtk3"])
    witness.take_over()
    agent("manage_window", pid=app.pid, action="move", x=witness.size[0] - 200, y=100)
    agent("get_window_state", pid=app.pid)
    refusal = agent.refusal("click", pid=app.pid, x=350, y=100, delivery_mode="foreground")
    assert (refusal.code, refusal.dispatched) == ("background_occluded", False)
    assert witness.disturbances() == []


@pytest.mark.parametrize("browser", ["chromium", pytest.param("firefox", marks=pytest.mark.full)])
def test_browsers(browser, covered, agent, desk, site, tmp_path):
    desk.settings.write_text("clipboard = true")
    pid = covered(browser_command(browser, f"{site.url}pad", tmp_path), title="Pad", ready="document").pid
    # Small enough for its screenshot to be pixel for pixel.
    agent("manage_window", pid=pid, action="resize", width=1000, height=850)

    def pad_origin():
        image = agent("get_window_state", pid=pid).image
        red, _, blue = image.split()
        box = (
            ImageChops.subtract(red, blue)
            .point(lambda level: 255 * (130 < level < 156))
            .crop((0, 100, 500, 600))
            .getbbox()
        )
        return box and box[2] - box[0] == 400 and (box[0], box[3] + 100 - 300)

    perform_every_gesture(agent, pid, lambda: site.events, until(pad_origin))
