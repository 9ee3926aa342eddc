"""set_value is `confirmed` only when the app holds what was asked."""

from unittest.mock import call, patch

import pytest

from deskhand.model.elements import State
from support.memory.widgets import Widget, button, combobox, listbox, text, textbox


def set_value(agent, window, selector, value):
    return agent("set_value", pid=window.pid, selector=selector, value=value)


@pytest.mark.parametrize("states", [[], ["web"]], ids=["replaced", "typed"])
def test_a_fields_whole_text_is_replaced(states, desktop, agent):
    window = desktop.window(textbox("Name", "old", states), button("Send"))
    assert set_value(agent, window, "textbox", "Zoë 世界").effect == "confirmed"
    assert window["Name"].value == "Zoë 世界" and "".join(window.program.keys).endswith("Zoëspace世界shift+Tab")
    assert window.focus is window["Name"] and ("ctrl+a" in window.program.keys) == bool(states)


@pytest.mark.parametrize("kept", ["abc", "old"])
def test_a_value_that_the_app_alters_or_refuses_is_told_as_it_reads(kept, desktop, agent):
    window = desktop.window(textbox("Name", "old", on_value=lambda _: kept))
    reply = set_value(agent, window, "textbox", "abcdef")
    assert reply.effect != "confirmed" and reply.notes == [f'it reads back as "{kept}"']
    assert window.program.keys == list("abcdef")


def on_leaving(window, then):
    window.on_key["shift+Tab"] = lambda: (window.set(focus=window["Send"]), then())


@pytest.mark.parametrize(
    ("objection", "note"),
    [
        (lambda window: window["Day"].set(value="old"), 'reads back as "old"; if it wants Return'),
        (lambda window: window["Day"].set(states=window["Day"].states | {State.INVALID}), "marks it as invalid"),
        (lambda window: window.dialog("Bad day", button("OK")), "see the dialog"),
        (lambda window: window["Day"].remove(), "closed when it was left"),
        (lambda window: (window["Day"].set(value=""), window.root.add(text('"new" is no day'))), 'reads back as ""'),
    ],
    ids=["reverts", "marks", "asks", "closes", "complains"],
)
def test_a_value_that_the_app_rejects_on_leaving_is_not_confirmed(objection, note, desktop, agent):
    window = desktop.window(textbox("Day", "old"), button("Send"))
    on_leaving(window, lambda: objection(window))
    reply = set_value(agent, window, '"Day"', "new")
    assert reply.effect != "confirmed" and note in reply.notes[0] and "Return" not in window.program.keys


def test_a_field_is_left_for_another_one_rather_than_by_a_key(desktop, agent):
    window = desktop.window(textbox("Name"), textbox("Notes", states=["multiline"]))
    assert set_value(agent, window, '"Notes"', "one\ntwo").effect == "confirmed"
    assert [each.detail for each in window.program.log if each.what == "focus"] == ["Notes", "Name", "Notes"]
    assert (window["Notes"].value, window.program.keys) == ("one\ntwo", [])


def test_a_value_that_becomes_a_chip_is_confirmed(desktop, agent):
    window = desktop.window(textbox("To"), button("Send"))
    on_leaving(window, lambda: (window.root.add(text(window["To"].value)), window["To"].set(value="")))
    assert set_value(agent, window, "textbox", "ann").effect == "confirmed"


@pytest.mark.parametrize(("place", "step"), [("alone", "Return"), ("toolbar", "Return"), ("no keys", "foreground")])
def test_text_that_could_not_be_committed_names_the_step_that_is_left(place, step, desktop, agent):
    field = textbox("Search")
    others = {"alone": [field], "toolbar": [Widget("toolbar", "", field), button("Go")]}
    window = desktop.window(*others.get(place, [field, button("Go")]))
    if place == "no keys":
        desktop.offered = set()
    reply = set_value(agent, window, "textbox", "tea")
    assert (reply.effect, field.value) == ("changed", "tea") and "Return" not in window.program.keys
    assert reply.notes[0].startswith("only the text was seen") and step in reply.notes[0]


def test_a_field_that_ignores_set_text_is_only_typed_into(desktop, agent):
    window = desktop.window(textbox("To", "old"), button("Send"), ignores_set_text=True)
    assert set_value(agent, window, "textbox", "ann").effect == "confirmed" and window["To"].value == "ann"
    assert "replace_text" not in [each.what for each in window.program.log]


@pytest.mark.parametrize(
    ("role", "shown", "value", "entered"),
    [
        ("textbox", "12/27/26", "2031-07-04", "07/04/2031"),
        ("textbox", "27.12.2026", "2031-07-04", "04.07.2031"),
        ("textbox", "01/02/2003", "2031-07-04", "2031-07-04"),
        ("spinbutton", "27.12.2026", "2031-07-04", "04.07.2031"),
        ("spinbutton", "27 Dec 2026 08:00:09", "2031-07-04T19:05", "04 Jul 2031 19:05:00"),
        ("spinbutton", "8:00 am", "00:05", "12:05 am"),
        ("spinbutton", "8:00 AM", "12:05", "12:05 PM"),
    ],
)
def test_a_date_or_a_time_is_entered_in_the_fields_own_format(role, shown, value, entered, desktop, agent):
    field = Widget(role, "When", states=["editable", "focusable"], value=shown)
    assert set_value(agent, desktop.window(field, button("Send")), role, value).effect == "confirmed"
    assert field.value == entered


def test_a_date_whose_order_cannot_be_told_is_refused(desktop, agent):
    field = Widget("spinbutton", "When", states=["editable", "focusable"], value="01/02/2003")
    refusal = agent.refusal("set_value", pid=desktop.window(field).pid, selector='"When"', value="2031-07-04")
    assert (refusal.code, field.value) == ("unsupported", "01/02/2003")


@pytest.mark.parametrize("value", ['["Mon", "wed"]', "Mon\nWed\n"])
def test_exactly_the_named_options_of_a_list_end_up_selected(value, desktop, agent):
    days = [Widget("option", each, states=["selectable"]) for each in ("Mon", "Tue", "Wed")]
    for day in days:
        day.on_press = lambda day=day: day.set(states=day.states ^ {State.SELECTED})
    days[1].on_press()
    assert set_value(agent, desktop.window(Widget("listbox", "Days", *days)), "listbox", value).effect == "confirmed"
    assert [each.name for each in days if State.SELECTED in each.states] == ["Mon", "Wed"]


def test_nothing_is_typed_at_a_cell_that_opens_no_editor(desktop, agent):
    window = desktop.window(Widget("table", "Stock", Widget("cell", "Nuts")))
    refusal = agent.refusal("set_value", pid=window.pid, selector="cell", value="Nails")
    assert (refusal.code, window.program.keys) == ("element_disabled", ["F2"])


def test_a_window_that_stays_on_another_workspace_is_not_restored(form, agent):
    form.relist(on_other_workspace=True)
    reply = agent("manage_window", pid=form.pid, action="restore")
    assert reply.effect == "unknown" and "on another workspace" in reply.notes[0]


def test_a_value_that_shows_late_is_confirmed(desktop, agent, later):
    def take_late(value):
        later(0.8, lambda: window["Name"].set(value=value))
        return "old"

    window = desktop.window(textbox("Name", "old", ["multiline"], on_value=take_late))
    assert set_value(agent, window, "textbox", "new").effect == "confirmed" and window["Name"].value == "new"


def test_a_long_value_is_compared_to_its_end(desktop, agent):
    window = desktop.window(textbox("Body", states=["multiline"], on_value=lambda value: value[:3_000]))
    assert [set_value(agent, window, "textbox", "x" * each).effect for each in (3_000, 3_001)] == [
        "confirmed",
        "unknown",
    ]


def test_a_check_box_is_pressed_only_if_it_differs(form, agent):
    assert [set_value(agent, form, "checkbox", "true").effect for _ in range(2)] == ["confirmed"] * 2
    assert State.CHECKED in form["Agree"].states and len(form.program.log) == 1


def test_a_check_box_that_stays_as_it_was_is_not_pressed_again(form, agent):
    form["Agree"].on_press = None
    reply = set_value(agent, form, "checkbox", "true")
    assert reply.effect != "confirmed" and (reply.notes, len(form.program.log)) == (["it reads back as false"], 1)


def test_a_number_is_confirmed_unless_the_app_rounds_it(desktop, agent):
    window = desktop.window(Widget("slider", "Volume", value="0", numbers=(0, 100), on_value=lambda v: v.split(".")[0]))
    assert set_value(agent, window, "slider", "40").effect == "confirmed" and window["Volume"].value == "40"
    reply = set_value(agent, window, "slider", "7.5")
    assert (reply.effect, reply.notes) == ("changed", ["it reads back as 7"])


@pytest.mark.parametrize(
    ("way", "last"),
    [
        ("selection", ("accessibility", "select")),
        ("action", ("accessibility", "press")),
        ("popup", ("events", "click")),
    ],
)
def test_an_option_is_chosen_in_the_toolkits_way(way, last, desktop, agent):
    window = desktop.window(combobox("Colour", "Red", "Green", "Blue"), chooses_option_by=way)
    assert set_value(agent, window, "combobox", "blue").effect == "confirmed"
    assert (window["Colour"].value, window.program.log[-1]) == ("Blue", (*last, "Blue"))


def test_a_list_that_a_busy_app_opens_late_is_waited_for(desktop, agent):
    window = desktop.window(combobox("Colour", "Red", "Green"), chooses_option_by="popup")
    window["Colour"].on_press = lambda: window.program.hang(6)
    assert set_value(agent, window, "combobox", "Green").effect == "confirmed"
    assert window["Colour"].value == "Green"


def test_suggestions_that_linger_are_not_taken_for_the_list(desktop, agent, later):
    window = desktop.window(box := combobox("Colour", "Red", "Green"), chooses_option_by="popup")
    options, box.entries, suggested = box.entries, [], []
    suggestions = window.popup(Widget("option", "Green", on_press=lambda: suggested.append("Green")))
    window.on_key["Escape"] = suggestions.on_key["Escape"] = lambda: None
    box.on_press = lambda: later(1, lambda: (suggestions.close(), window.popup(*options)))
    assert set_value(agent, window, "combobox", "Green").effect == "confirmed"
    assert (box.value, suggested) == ("Green", [])


@pytest.mark.parametrize(("value", "reads_all"), [("Green", False), ("green", True)])
def test_what_is_out_of_view_is_read_only_for_an_option_that_does_not_show(value, reads_all, desktop, agent):
    window = desktop.window(combobox("Colour", "Red", "Green"), chooses_option_by="popup")
    window["Colour"].is_lazy, reads = True, []
    with patch.object(window, "tree", wraps=window.tree) as tree:
        window["Colour"].on_press = tree.reset_mock
        window["Colour"].entries[1].on_press = lambda: reads.extend(tree.call_args_list)
        set_value(agent, window, "combobox", value)
    assert (call(True) in reads) == reads_all


@pytest.mark.parametrize(
    ("selector", "value", "code", "mention"),
    [
        ("slider", "101", "invalid_arguments", "from 0 to 100"),
        ("slider", "nan", "invalid_arguments", "not a number"),
        ("checkbox", "maybe", "invalid_arguments", "true or false"),
        ('"Name"', "two\nlines", "invalid_arguments", "several lines"),
        ('"Fixed"', "x", "element_disabled", "no value that can be set"),
        ('"Press"', "true", "unsupported", "click"),
        ('"Alarm"', "25:00", "invalid_arguments", "HH:MM"),
        ('"Alarm"', "2031-07-04", "invalid_arguments", "not a time"),
        ("listbox", "Item 0\nItem 9", "element_not_found", '"Item 0", "Item 1"'),
        ('"Receipt: none"', "bill.txt", "invalid_arguments", "absolute path"),
        ("combobox", "Pink", "element_not_found", '"Red", "Green"'),
    ],
)
def test_a_value_that_cannot_be_is_refused_unsent(selector, value, code, mention, form, agent):
    slider = Widget("slider", "Volume", value="0", numbers=(0, 100))
    form.root.add(slider, Widget("textbox", "Fixed", value="x"), combobox("Colour", "Red", "Green"))
    alarm = Widget("spinbutton", "Alarm", states=["editable", "focusable"], value="08:00")
    form.root.add(alarm, listbox("Items", 2), button("Receipt: none", states=["web"]))
    refusal = agent.refusal("set_value", pid=form.pid, selector=selector, value=value)
    assert (refusal.code, mention in refusal.text, form.program.log) == (code, True, [])


@pytest.mark.parametrize("value", ["1", "0"])
def test_a_cell_that_keeps_its_old_value_is_not_confirmed(value, desktop, agent):
    cell = Widget("cell", "A1", states=["editable", "focusable"], value="5", on_value=lambda _: "5")
    reply = set_value(agent, desktop.window(Widget("table", "Sheet", cell, states=["sheet"])), 'cell "A1"', value)
    assert reply.effect != "confirmed" and reply.notes == ['it reads back as "5"']


def test_a_folder_typed_into_a_dialog_is_not_confirmed_but_a_file_is(desktop, agent, tmp_path):
    dialog = desktop.window(button("Idle")).dialog("Extract", textbox("Location"), button("Extract"))
    reply = set_value(agent, dialog, "textbox", str(tmp_path))
    assert reply.effect != "confirmed" and "press Return" in reply.notes[0]
    assert set_value(agent, dialog, "textbox", str(tmp_path / "new.txt")).effect == "confirmed"


def test_a_field_in_a_popover_is_not_left(desktop, agent):
    window = desktop.window(textbox("Search"))
    popover = window.popup(textbox("New Name"), button("Rename"))
    reply = set_value(agent, window, '"New Name"', "notes")
    assert reply.effect != "confirmed" and "popup" in reply.notes[0]
    assert popover["New Name"].value == "notes" and "shift+Tab" not in window.program.keys
