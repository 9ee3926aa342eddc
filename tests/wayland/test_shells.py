"""What a script in the compositor gives, on GNOME with the extension and on KDE."""

import json
import os
import signal
import sys
import time
from unittest import mock

import pytest

from deskhand.client import blocking
from deskhand.selftest import runner
from deskhand.selftest.cases import CASES
from deskhand.selftest.trial import where_coloured
from support.compositors import GnomeWithExtension, Kde, name_of
from support.desk import APPS
from support.typist import Typist
from support.waiting import until
from support.wayland_desk import XWAYLAND

pytestmark = [pytest.mark.full, pytest.mark.parametrize("desk", [GnomeWithExtension, Kde], indirect=True, ids=name_of)]
either_way = pytest.mark.parametrize("environment", [{}, XWAYLAND], ids=["wayland", "xwayland"])
FRONT = {"delivery_mode": "foreground"}
NAME, TEXT, MAGENTA = 'textbox "Name"', "Grüße, 世界! 🙂", (255, 0, 255)
PORTAL_CLIENT = ["/usr/bin/python3", APPS / "portal_client.py", "{log}"]
_ALT, _SHIFT, _SPACE, _TAB, _Q = 56, 42, 57, 15, 16
# The editor's id, the way to its Save As, and its dialog's field.
EDITORS = {
    "gnome+extension": ("org.gnome.TextEditor", "Main Menu > Save As", 'textbox "File Name"'),
    "kde": ("org.kde.kwrite", "File > Save As", '"Name:"'),
}


def order(desk):
    return [each["pid"] for each in desk.windows()]


def listed(desk, app):
    return next(each for each in desk.windows() if each["window_id"] == app.window_id)


@pytest.mark.parametrize("xwayland", [False, True], ids=["wayland", "xwayland"])
def test_the_desktops_own_editor_saves_through_its_file_dialog(xwayland, desk, witness, agent, tmp_path):
    (app, save_as, name), file = EDITORS[desk.name], tmp_path / "säved.txt"
    (first := tmp_path / "first" / "old.txt").parent.mkdir()
    first.write_text("")
    person = witness()
    agent("launch_app", app=app, open=[str(first)], xwayland=xwayland)
    assert agent("type_text", app=app, selector="textbox", text=TEXT).effect == "confirmed"
    said = agent("invoke_menu", app=app, path=save_as).text
    assert "opened: dialog" in said and "not-allowed" not in said, said
    assert order(desk)[0] == person.app.pid
    agent("set_value", app=app, selector=name, value=str(file))
    agent("click", app=app, selector='button "Save"')
    until(lambda: file.exists() and file.read_text().rstrip("\n") == TEXT)
    assert person.disturbances() == []


def test_a_file_dialog_that_is_answered_in_the_foreground_leaves_the_focus_with_the_person(
    desk, start, allow, witness, agent
):
    client = start(PORTAL_CLIENT, XWAYLAND, ready="button")
    allow(client)
    person = witness(typing=False)
    assert 'opened: dialog "Pick one' in agent("click", pid=client.pid, selector='button "Choose"').text
    agent("press_key", pid=client.pid, key="Escape", **FRONT)
    until(lambda: client.state().get("code"))
    assert person.disturbances() == []


def test_the_portals_consent_dialog_stays_out_of_reach(desk, start, agent):
    client = start(PORTAL_CLIENT, XWAYLAND, ready="button")
    agent("click", pid=client.pid, selector='button "Open"')
    dialog = until(lambda: next((each for each in desk.windows() if each["pid"] != client.pid), None), 30)
    for tool, arguments in (("get_window_state", {}), ("press_key", {"key": "Escape", **FRONT})):
        assert agent.refusal(tool, window_id=dialog["window_id"], **arguments).code == "app_not_allowed"
    assert "code" not in client.state()


@either_way
@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_new_windows_stay_behind_and_get_no_key(toolkit, environment, desk, start, witness, agent):
    form, person = start(toolkit, environment, ready="button"), witness()
    for _ in range(3):
        assert "opened: dialog" in agent("click", pid=form.pid, selector='button "Ask"').text
        assert order(desk) == [person.app.pid, form.pid, form.pid]
        agent("click", pid=form.pid, selector='button "OK"')
        form.expect(answered="")
    assert person.disturbances() == []


def test_a_window_that_the_person_opens_meanwhile_gets_the_focus(desk, start, witness, agent, tmp_path):
    form = start("gtk3", ready="button")
    witness(typing=False)
    agent("click", pid=form.pid, selector='button "Press"')
    own = desk.start("qt", tmp_path)
    until(lambda: listed(desk, own).get("active"), 2)
    assert order(desk)[0] == own.pid


@either_way
def test_the_person_may_switch_to_a_driven_app(environment, desk, start, witness, agent):
    form = start("gtk3", environment, ready="button")
    witness(typing=False)
    agent("click", pid=form.pid, selector='button "Press"')
    time.sleep(1)
    desk.hands.key(_ALT, True)
    desk.hands.tap(_TAB)
    time.sleep(0.5)
    desk.hands.key(_ALT, False)
    until(lambda: listed(desk, form).get("active"))


def test_going_to_a_card_just_after_an_action_does_not_wait_for_the_daemon(desk, start, witness, agent):
    first, second, person = start("gtk3", ready="button"), start("qt", ready="button"), witness(typing=False)
    desk.settings.write_text('mode = "ask"')
    # The first card is slow to come, and the second must come while the action's new windows are still held back.
    asking = agent.begin("click", pid=first.pid, selector='button "Press"')
    place, daemon = until(desk.allow_button, 40), desk.daemon_pid()
    desk.hands.move(place[0] + 1, place[1])
    desk.hands.click(*place)
    agent.finish(asking)
    until(lambda: not desk.allow_button())
    asking = agent.begin("click", pid=second.pid, selector='button "Press"')
    until(desk.allow_button, 40)
    os.kill(daemon, signal.SIGSTOP)
    try:
        desk.hands.tap(_ALT, _SHIFT, _TAB)
        # Less than the compositor waits for a daemon that is stuck.
        time.sleep(2)
        assert not person.app.state()["focused"]
    finally:
        os.kill(daemon, signal.SIGCONT)
    for key in (_TAB, _TAB, _SPACE):
        desk.hands.tap(key)
    agent.finish(asking)
    second.expect(pressed=1)


@either_way
@pytest.mark.timeout(400)
def test_no_case_of_the_selftest_fails_or_costs_a_key_while_the_person_types(environment, desk):
    """Its cover takes every key for a leak. Here it must count a press and a release for each one typed."""
    typed, arrived, judge = [], [], runner._Runner._disturbances
    typist = Typist([_Q], lambda code: (typed.append(code), desk.hands.tap(code)))

    def disturbances(self, before):
        arrived.append(self._cover.state()["inputs"])
        return [each for each in judge(self, before) if each != "input reached their window"]

    def on_start(name):
        # The cover has the focus from the first case on, and the last one replaces a window.
        if name == list(CASES)[1]:
            typist.start(0.02)
        elif name == list(CASES)[-1]:
            typist.stop()

    variables = desk.environment | environment
    with (
        mock.patch.dict(os.environ, variables, clear=True),
        mock.patch.object(runner._Runner, "_disturbances", disturbances),
    ):
        try:
            report = runner.run(blocking.call, variables, foreground=False, on_start=on_start)
        finally:
            typist.stop()
    assert [each for each in report.cases if each.background.verdict == "failed"] == []
    assert arrived[-1] - arrived[0] == 2 * len(typed) > 200


@either_way
def test_a_window_is_moved_resized_and_closed_behind_the_person(environment, desk, start, witness, agent):
    form, person = start("gtk3", environment, ready="button"), witness()
    for action, wanted in (("move", {"x": 90, "y": 120}), ("resize", {"width": 700, "height": 620})):
        assert agent("manage_window", pid=form.pid, action=action, **wanted).effect == "confirmed"
    assert listed(desk, form)["bounds"] == {"x": 90, "y": 120, "width": 700, "height": 620}
    assert agent("manage_window", pid=form.pid, action="close").effect == "confirmed"
    assert form.process.wait(5) == 0 and person.disturbances() == []


def test_a_window_with_no_tree_is_listed(desk, tmp_path):
    app = desk.start("gtk3", tmp_path, {"NO_AT_BRIDGE": "1"})
    assert listed(desk, app)["title"] == "Form"


def test_the_stack_is_as_it_was_after_foreground_input(desk, start, allow, witness, agent):
    lowest = start("gtk3", ready="button")
    allow(lowest)
    start("qt", ready="button"), start("gtk4", XWAYLAND, ready="button")
    person, before = witness(typing=False), order(desk)
    agent("type_text", pid=lowest.pid, selector=NAME, text="x", **FRONT)
    lowest.expect(name="x")
    assert order(desk) == before and before[-1] == lowest.pid and person.disturbances() == []


@pytest.mark.parametrize("ending", [signal.SIGSTOP, signal.SIGKILL], ids=lambda each: each.name)
def test_the_focus_comes_back_when_the_daemon_does_not(ending, desk, start, allow, witness):
    form = start("gtk3", ready="button")
    allow(form)
    person, daemon = witness(typing=False), desk.daemon_pid()
    typing = desk.begin("type-text", "--pid", form.pid, "--selector", NAME, "--delivery-mode=foreground", "ab" * 3000)
    until(lambda: form.state().get("name"))
    os.kill(daemon, ending)
    try:
        person.app.expect(focused=True)
    finally:
        os.kill(daemon, signal.SIGKILL) if ending == signal.SIGSTOP else None
        typing.communicate()
    assert order(desk)[0] == person.app.pid


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_a_menu_that_would_take_the_keyboard_is_not_opened_from_behind(toolkit, start, witness, agent):
    form, person = start(toolkit, ready="button"), witness()
    error = agent.refusal("click", pid=form.pid, selector="combobox")
    assert (error.code, error.dispatched) == ("background_unavailable", False)
    assert person.disturbances() == []


@either_way
def test_the_cursor_points_at_its_target_and_is_covered_with_the_window(environment, desk, start, witness, agent):
    form = start("gtk3", environment, ready="button")
    desk.settings.write_text('[cursors.default]\ncolors = ["#ff00ff", "#ff00ff"]\n')

    def cursor():
        return where_coloured(desk.hands.look(), MAGENTA).getbbox()

    def is_on_field():
        bounds, box = listed(desk, form)["bounds"], cursor()
        return box and abs(box[0] - bounds["x"] - bounds["width"] / 2) < 6 and 0 < box[1] - bounds["y"] < 75

    agent("type_text", pid=form.pid, selector=NAME, text="x")
    until(is_on_field, 40)
    agent("manage_window", pid=form.pid, action="move", x=60, y=90)
    until(is_on_field)
    if image := agent("get_window_state", pid=form.pid).image:
        assert not where_coloured(image, MAGENTA).getbbox()
    witness(typing=False)
    until(lambda: not cursor())


def test_a_started_program_comes_up_behind_and_takes_keys(desk, witness, agent):
    person = witness()
    started = desk.run("start", "--json", "--", sys.executable, APPS / "qt_own.py")
    pid = json.loads(started.stdout)["window"]["pid"]
    try:
        agent("type_text", pid=pid, selector='"User"', text="ada")
        agent("click", pid=pid, selector="id=log_in")
        until(lambda: "login ada" in desk.run("output", pid).stdout)
        assert order(desk)[0] == person.app.pid and person.disturbances() == []
    finally:
        os.kill(pid, signal.SIGKILL)
