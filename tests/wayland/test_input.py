"""What reaches a Wayland window, in the background and in the foreground."""

import time
from concurrent import futures

import pytest

from support.agent import RefusedError
from support.waiting import until
from support.wayland_desk import XWAYLAND

pytestmark = pytest.mark.full
FRONT = {"delivery_mode": "foreground"}
NAME = 'textbox "Name"'


@pytest.fixture(params=["gtk3", "gtk4", "qt"])
def form(request, start):
    return start(request.param, ready="button")


def test_a_form_is_filled_in_the_background(form, witness, agent):
    person = witness()
    agent("click", pid=form.pid, selector='button "Press"')
    assert "only the text was seen" in agent("set_value", pid=form.pid, selector=NAME, value="one twö").text
    for selector, value in (("slider", 40), ("spinbutton", 7)):
        assert agent("set_value", pid=form.pid, selector=selector, value=value).effect == "confirmed"
    agent("select_text", pid=form.pid, selector=NAME, text="twö")
    assert agent("type_text", pid=form.pid, selector=NAME, text="三 🙂").effect == "confirmed"
    form.expect(pressed=1, name="one 三 🙂", volume=40, copies=7)
    assert person.disturbances() == []


def test_a_dialog_is_answered_in_the_background(desk, form, allow, witness, agent):
    """Without the extension, GNOME gives the dialog the focus until Deskhand hands it back, so nobody types there."""
    allow(form)
    person = witness(typing=desk.name != "gnome")
    assert 'opened: dialog "Question"' in agent("click", pid=form.pid, selector='button "Ask"').text
    agent("set_value", pid=form.pid, selector='textbox "Answer"', value="yes")
    agent("click", pid=form.pid, selector='button "OK"')
    form.expect(answered="yes")
    assert person.disturbances() == []


def test_an_option_is_chosen_or_the_way_out_is_named(form, allow, witness, agent):
    allow(form, "Form")
    allow(form)
    person = witness(beside=True)
    try:
        agent("set_value", pid=form.pid, selector="combobox", value="Blue")
    except RefusedError as error:
        assert (error.code, error.dispatched) == ("background_unavailable", False)
        assert person.disturbances() == []
        agent("set_value", pid=form.pid, selector="combobox", value="Blue", **FRONT)
    form.expect(colour="Blue")
    assert person.disturbances() == []


def test_raw_input_is_refused_in_the_background_with_the_ways_out(start, witness, agent):
    form, person = start("gtk3", ready="button"), witness()
    for tool, arguments in (("press_key", {"key": "a"}), ("click", {"button": "right"}), ("hover", {})):
        error = agent.refusal(tool, pid=form.pid, selector=NAME, **arguments)
        assert (error.code, error.dispatched) == ("background_unavailable", False)
        assert "delivery_mode=foreground" in error.text and "launch_app" in error.text
    assert "name" not in form.state()
    assert person.disturbances() == []


def test_foreground_keys_arrive_whole_and_the_focus_comes_back(form, allow, witness, agent):
    allow(form)
    person = witness(typing=False)
    agent("type_text", pid=form.pid, selector=NAME, text="First, aB?c", **FRONT)
    agent("type_text", pid=form.pid, selector=NAME, text=" é 世界 🙂!", **FRONT)
    agent("press_key", pid=form.pid, selector=NAME, key="BackSpace", **FRONT)
    form.expect(name="First, aB?c é 世界 🙂")
    assert person.disturbances() == []


@pytest.mark.parametrize("environment", [{}, XWAYLAND], ids=["wayland", "xwayland"])
def test_a_foreground_click_lands_even_under_the_banner(environment, desk, start, allow, witness, agent):
    form = start("gtk3", environment, ready="button")
    allow(form)
    if desk.name == "sway":
        desk.sway(f"[pid={form.pid}] floating enable, border none, move absolute position 420 -75")
    person = witness(typing=False)
    agent("click", pid=form.pid, selector='button "Press"', **FRONT)
    form.expect(pressed=1)
    assert person.disturbances() == []


def test_foreground_input_waits_for_the_person_and_stops_for_them(desk, start, allow, witness, agent):
    form = start("gtk3", ready="button")
    allow(form)
    person = witness()
    error = agent.refusal("type_text", pid=form.pid, selector=NAME, text="x", **FRONT)
    assert (error.code, error.dispatched) == ("person_active", False)
    assert person.disturbances() == []
    typing = agent.begin("type_text", pid=form.pid, selector=NAME, text="ab" * 3000, **FRONT)
    until(lambda: form.state().get("name"))
    while not typing.done():
        desk.hands.move(900, 600)
        desk.hands.move(901, 600)
        # At a fast mouse's rate. A flood overfills the witness's socket, and the compositor drops it.
        time.sleep(0.002)
    with pytest.raises(RefusedError, match="person_active"):
        agent.finish(typing)
    assert len(form.state()["name"]) < 6000
    person.app.expect(focused=True)
    assert [each for each in person.app.events() if each.get("key") in (30, 48)] == []


def test_the_desktops_own_shortcut_is_never_set_off(desk, start, allow, witness, agent):
    """Every test session binds ctrl+j."""
    form = start("gtk3", ready="button")
    allow(form)
    person = witness(typing=False)
    if desk.name == "sway":
        agent("press_key", pid=form.pid, key="ctrl+j", **FRONT)
        assert not (desk.folder / "shortcut").exists()
        assert '"default"' in desk.session.run("swaymsg", "-rt", "get_binding_state")
    else:
        assert agent.refusal("press_key", pid=form.pid, key="ctrl+j", **FRONT).code == "unsupported"
    assert person.disturbances() == []


def test_the_witness_notices_a_lost_focus_and_a_moved_pointer(desk, start, witness):
    # The app would get the keys as it starts, and has died of that. `disturbances` types one later.
    person = witness(typing=False)
    start("gtk3")
    desk.hands.move(1200, 750)
    assert [each.partition(":")[0] for each in person.disturbances()] == ["keys", "focus", "pointer"]


def test_foreground_keys_stop_when_another_window_takes_the_focus(desk, start, allow, agent, tmp_path):
    form = start("gtk3", ready="button")
    allow(form)
    typing = agent.begin("type_text", pid=form.pid, selector=NAME, text="ab" * 3000, **FRONT)
    until(lambda: form.state().get("name"))
    # GNOME denies a new window the focus if a key comes between its asking and its showing.
    others = []
    while len(others) < 8 and not typing.done():
        others.append(desk.start("qt", tmp_path))
        futures.wait([typing], 3)
    with pytest.raises(RefusedError, match="Another window took the focus"):
        agent.finish(typing)
    # At most the burst that was under way.
    assert sum(len(each.state().get("name", "")) for each in others) <= 20
