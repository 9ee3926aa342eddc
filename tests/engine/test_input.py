"""The route that input takes, and the guards that stop it before anything is sent."""

import time

import pytest

from deskhand.model.gestures import Need, Route
from support.memory import backend
from support.memory.agent import step
from support.memory.backend import ROUTES
from support.memory.widgets import Widget, button, textbox

ACTION_FIRST = {**ROUTES, Need.PRESS: (Route.ACCESSIBILITY, Route.EVENTS)}
SEAT_ONLY = dict.fromkeys(Need, (Route.SEAT,))


@pytest.mark.parametrize(
    ("routes", "actions", "offered", "mode", "route"),
    [
        (ROUTES, ["press"], {Route.EVENTS}, "background", "events"),
        (ROUTES, ["press"], set(), "background", "accessibility"),
        (ACTION_FIRST, ["press"], {Route.EVENTS}, "background", "accessibility"),
        (ACTION_FIRST, [], {Route.EVENTS}, "background", "events"),
        (SEAT_ONLY, ["press"], {Route.EVENTS, Route.SEAT}, "background", "seat"),
        (ACTION_FIRST, ["press"], {Route.EVENTS}, "foreground", "foreground"),
    ],
)
def test_a_click_goes_once_by_the_best_route_there_is(routes, actions, offered, mode, route, desktop, agent, person):
    window, desktop.offered = desktop.window(Widget("button", "Go", actions=actions), routes=routes), offered
    reply = agent("click", pid=window.pid, selector='"Go"', delivery_mode=mode)
    assert (reply.route, reply.effect) == (route, "unknown")
    assert [(each.route, each.detail) for each in window.program.log] == [(route, "Go")]
    assert len(person.announced) == (mode == "foreground")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("press_key", {"selector": '"Name"', "key": "F5"}),
        ("type_text", {"selector": '"Name"', "text": "a\tb"}),
        ("hover", {"selector": '"Press"'}),
        ("click", {"selector": '"Press"', "count": 2}),
        ("scroll", {"direction": "down"}),
    ],
)
def test_input_with_no_background_route_is_refused_unsent(tool, arguments, form, desktop, agent):
    desktop.offered = set()
    refusal = agent.refusal(tool, pid=form.pid, **arguments)
    assert (refusal.code, refusal.dispatched, form.program.log) == ("background_unavailable", False, [])
    assert "delivery_mode=foreground" in refusal.hint


def test_with_no_route_for_keys_plain_text_is_inserted(form, desktop, agent):
    desktop.offered = set()
    assert agent("type_text", pid=form.pid, selector='"Name"', text="Zoë").effect == "confirmed"
    assert (form["Name"].value, form.program.keys) == ("Zoë", [])


def test_without_the_seat_pointer_clicks_are_refused_and_keys_still_go(desktop, agent, settings):
    window = desktop.window(button("Go"), routes=SEAT_ONLY)
    settings.write_text("seat_pointer = false")
    assert "seat_pointer" in agent.refusal("click", pid=window.pid, selector='"Go"').text
    agent("press_key", pid=window.pid, key="F5")
    assert window.program.log == [("seat", "key", "F5")]


def test_no_keys_follow_a_focus_that_was_not_taken(form, agent):
    form.focus = form["Name"]
    form.root.add(Widget("textbox", "Stubborn", states=["editable"], value=""))
    assert "did not take the focus" in agent.refusal("type_text", pid=form.pid, selector='"Stubborn"', text="x").text
    assert form.program.keys == []


@pytest.mark.parametrize(("shown", "effect"), [("/etc", "confirmed"), ("/ec", "changed")])
def test_a_field_that_a_busy_list_opens_late_is_read_back(shown, effect, desktop, agent):
    window, field = desktop.window(Widget("table", "Files", states=["focusable"])), textbox("Location", shown)
    window.focus, field.selection = window["Files"], (len(shown), len(shown))
    window.on_key["c"] = lambda: window.set(focus=window.root.add(field))
    assert agent("type_text", pid=window.pid, text="/etc").effect == effect


def test_typing_adds_to_a_field_and_replaces_a_selection(form, agent):
    form["Name"].value = "one"
    assert agent("type_text", pid=form.pid, selector='"Name"', text=" two three").effect == "confirmed"
    assert agent("select_text", pid=form.pid, selector='"Name"', text="two").effect == "confirmed"
    agent("type_text", pid=form.pid, text="2")
    assert form["Name"].value == "one 2 three"


def test_text_that_the_field_drops_is_not_confirmed(desktop, agent):
    window = desktop.window(textbox("Digits", on_value=lambda value: "".join(filter(str.isdigit, value))))
    assert agent("type_text", pid=window.pid, selector="textbox", text="1a2").effect == "changed"
    assert window["Digits"].value == "12"


def test_a_disabled_control_takes_no_input_by_name_or_by_point(form, agent):
    agent("get_window_state", pid=form.pid)
    for tool, arguments in (
        ("click", {"selector": '"Locked"'}),
        ("click", {"x": 50, "y": 130}),
        ("press_key", {"selector": '"Locked"', "key": "Return"}),
    ):
        refusal = agent.refusal(tool, pid=form.pid, **arguments)
        assert (refusal.code, "Locked" in refusal.text) == ("element_disabled", True)
    assert form.program.log == []


def test_a_password_field_is_neither_read_nor_filled(form, agent):
    for tool, arguments in {"read_text": {}, "set_value": {"value": "x"}, "type_text": {"text": "x"}}.items():
        assert agent.refusal(tool, pid=form.pid, selector='"Password"', **arguments).code == "secure_field"
    form.set(focus=form["Password"])
    assert agent.refusal("type_text", pid=form.pid, text="x").code == "secure_field"
    assert form.program.log == []
    agent("press_key", pid=form.pid, key="Tab")
    assert form.focus is form["Press"]


def test_text_stops_where_a_tab_leads_into_a_password_field(form, agent):
    refusal = agent.refusal("type_text", pid=form.pid, selector='"Name"', text="me\tsecret")
    assert (refusal.code, refusal.dispatched) == ("secure_field", True)
    assert (form["Name"].value, form["Password"].value) == ("me", "hunter2")


def test_a_modal_dialog_blocks_its_window_until_it_closes(form, agent):
    token = agent("get_window_state", pid=form.pid).token('button "Press"')
    dialog = form.dialog("Question", button("OK"))
    for refusal in (
        agent.refusal("click", element_token=token),
        agent.refusal("press_key", window_id=form.id, key="a"),
    ):
        assert (refusal.code, 'dialog "Question"' in refusal.text) == ("element_disabled", True)
    assert form.program.log == []
    dialog.relist(modal=False)
    agent("click", element_token=token)
    assert form.presses == 1


def test_input_waits_for_a_person_typing_in_that_app_and_for_no_other(form, desktop, agent):
    other = desktop.window(button("Go"), app="Other")
    desktop.active, desktop.person_types_until = form, time.monotonic() + 5
    agent("click", pid=other.pid, selector='"Go"')
    assert agent.refusal("click", pid=form.pid, selector='"Press"').code == "person_active" and form.presses == 0
    agent("click", pid=form.pid, selector='"Press"')
    assert form.presses == 1 and time.monotonic() >= desktop.person_types_until + 1


def test_two_agents_never_interleave_their_keys(form, agent):
    agents = {"a": agent, "b": agent.another()}
    calls = [each.begin("type_text", pid=form.pid, selector='"Name"', text=key * 300) for key, each in agents.items()]
    assert [agent.finish(each).error for each in calls] == [None, None]
    assert form["Name"].value in ("a" * 300 + "b" * 300, "b" * 300 + "a" * 300)


def test_a_hung_app_delays_no_other(form, desktop, agent):
    hung = desktop.window(button("Go"), app="Hung")
    hung.program.hang()
    stuck = agent.another().begin("click", pid=hung.pid, selector='"Go"')
    agent("perform_actions", actions=[step("click", pid=form.pid, selector='"Press"')])
    assert form.presses == 1 and not stuck.done()
    refusal = agent.finish(stuck)
    assert (refusal.code, refusal.dispatched, hung.program.log) == ("app_not_responding", False, [])


@pytest.mark.parametrize(("placing", "value"), [(None, "Ann Lee!"), ("Ann", "!Ann Lee"), ("Lee", "Ann !Lee")])
def test_without_keys_text_goes_to_the_end_of_a_line_unless_its_caret_was_placed(desktop, agent, placing, value):
    window, desktop.offered = desktop.window(textbox("Name", "Ann Lee"), button("Go")), set()
    window["Name"].selection, field = (0, 0), {"pid": window.pid, "selector": "textbox"}
    if placing:
        agent("select_text", **field, text=placing, selection="cursor_before")
    assert (agent("type_text", **field, text="!").effect, window["Name"].value) == ("confirmed", value)


@pytest.mark.parametrize("names_the_app", [True, False])
def test_a_popup_that_closes_as_a_key_is_aimed_leaves_the_key_to_its_app(names_the_app, desktop, agent, monkeypatch):
    window, pressed, caught_up = desktop.window(Widget("textbox", "Name")), [], backend._Windows.caught_up
    window.on_key["F5"] = lambda: pressed.append("F5")
    suggestions = window.popup(Widget("option", "Green"))

    async def close_first(self, waited_for):
        if waited_for.id == suggestions.id:
            suggestions.close()
        return await caught_up(self, waited_for)

    monkeypatch.setattr(backend._Windows, "caught_up", close_first)
    if names_the_app:
        agent("press_key", app="Form", key="F5")
    else:
        assert agent.refusal("press_key", window_id=suggestions.id, key="F5").code == "window_not_found"
    assert pressed == ["F5"] * names_the_app
