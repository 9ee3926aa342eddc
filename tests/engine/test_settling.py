"""An action's reply waits for what follows from it, and no longer than it must."""

import itertools
from dataclasses import replace
from functools import partial

import pytest

from support.memory.agent import Agent, dispatcher_for
from support.memory.widgets import Widget, button, item, menu, text, textbox


def click(agent, window, name, **options):
    return agent("click", pid=window.pid, selector=f'"{name}"', **options)


def titles(reply):
    return [each["title"] for each in reply.opened]


@pytest.fixture
def known_still(form, agent, wait):
    agent("get_window_state", pid=form.pid)
    wait(2)


def test_a_change_that_comes_at_once_is_answered_sooner_than_none(form, agent, known_still):
    pressed, idle = click(agent, form, "Press"), click(agent, form, "Pressed 1")
    assert (pressed.effect, idle.effect) == ("changed", "unknown") and pressed.seconds < 0.1 < idle.seconds < 1


def test_without_observing_nothing_is_awaited_or_claimed(form, agent):
    reply = click(agent, form, "Press", observe=False)
    assert (reply.effect, reply.changes, form.presses) == ("unknown", "", 1) and reply.seconds < 0.03


def test_a_change_that_comes_late_is_in_the_reply(form, agent, later):
    form["Idle"].on_press = partial(later, 0.5, form.root.add, text("Done"))
    assert '+ text "Done"' in click(agent, form, "Idle").changes


def test_a_change_in_several_steps_is_reported_at_its_end(form, agent, later):
    label = form["Pressed 0"]
    form["Idle"].on_press = lambda: [later(0.02 * at, partial(label.set, name=f"Step {at}")) for at in range(11)]
    assert '+ text "Step 10"' in click(agent, form, "Idle").changes


def test_a_tree_that_keeps_changing_still_gets_its_reply(form, agent, later):
    label, ticks = form["Pressed 0"], itertools.count()

    def tick():
        label.name = f"Tick {next(ticks)}"
        later(0.01, tick)

    form["Idle"].on_press = tick
    reply = click(agent, form, "Idle")
    assert reply.effect == "changed" and "Tick" in reply.changes and 1 < reply.seconds < 2


@pytest.mark.parametrize("name", ["Save As…", "Save As..."])
def test_a_command_with_dots_waits_for_its_dialog_past_other_changes(name, form, agent, later):
    def save_as():
        form.root.add(text("Choosing a file"))
        later(0.8, form.dialog, "Save As", textbox("File name"))

    form.root.add(Widget("menubar", "", menu("File", item(name, save_as))))
    reply = agent("invoke_menu", pid=form.pid, path="File > Save As")
    assert titles(reply) == ["Save As"] and 'textbox "File name"' in reply.changes


def test_a_command_whose_dots_are_in_a_child_label_waits_for_its_dialog(form, agent, later):
    label = Widget("text", "Save As…", on_press=partial(later, 0.8, form.dialog, "Save As", button("Save")))
    form.root.add(Widget("menuitem", "", label))
    assert titles(click(agent, form, "Save As…")) == ["Save As"]


def test_a_press_that_only_moved_the_focus_waits_for_its_dialog(form, agent, later):
    form["Idle"].on_press = partial(later, 0.4, form.dialog, "Late", button("OK"))
    assert titles(click(agent, form, "Idle")) == ["Late"] and form.focus is form["Idle"]


def test_a_focus_that_leaves_for_nowhere_waits_for_its_dialog(form, agent, later):
    form.focus = form["Name"]
    form.on_key["ctrl+o"] = lambda: (form.set(focus=None), later(0.4, form.dialog, "Open", button("OK")))
    assert titles(agent("press_key", pid=form.pid, key="ctrl+o")) == ["Open"]


@pytest.mark.parametrize(("tool", "arguments"), [("click", {"selector": '"Save"'}), ("press_key", {"key": "Return"})])
def test_a_dialog_that_closes_a_moment_after_saving_is_reported_closed(tool, arguments, form, agent, later):
    def save():
        dialog.root.add(text("Saving"))
        later(0.3, dialog.close)

    dialog = form.dialog("Save As", button("Save", save))
    dialog.on_key["Return"] = save
    assert agent(tool, pid=form.pid, **arguments).closed == [dialog.id]


@pytest.mark.parametrize("modal", [False, True])
def test_a_dialog_whose_tree_comes_after_it_is_shown_with_that_tree(modal, form, agent, later):
    def ask():
        dialog = form.dialog("Question", button("OK"), modal=modal, has_tree=False)
        later(0.3, partial(dialog.set, has_tree=True))

    form["Ask"].on_press = ask
    assert 'button "OK"' in click(agent, form, "Ask").changes


def test_a_worker_thread_that_the_action_started_is_waited_for(form, agent, later):
    def work():
        form.root.add(text("Working"))
        form.program.busy_threads.add(2)
        later(0.4, lambda: (form["Working"].set(name="Done"), form.program.busy_threads.clear()))

    form["Idle"].on_press = work
    assert '+ text "Done"' in click(agent, form, "Idle").changes


def test_a_thread_that_was_busy_before_is_not_waited_for_and_none_for_ever(form, agent, known_still):
    form.program.busy_threads.add(2)
    assert click(agent, form, "Press").seconds < 0.1
    form["Idle"].on_press = lambda: (form.root.add(text("Working")), form.program.busy_threads.add(3))
    assert 0.5 < click(agent, form, "Idle").seconds < 1


def test_an_app_that_is_silent_for_a_while_is_waited_for(form, agent):
    form["Idle"].on_press = lambda: (form.program.hang(3), form.root.add(text("Done")))
    reply = click(agent, form, "Idle")
    assert (reply.effect, reply.notes) == ("changed", []) and '"Done"' in reply.changes


def test_an_app_that_stays_silent_is_said_to_be_busy_and_gets_the_click_once(form, agent):
    form["Idle"].on_press = form.program.hang
    reply = click(agent, form, "Idle")
    assert (reply.effect, len(form.program.log)) == ("unknown", 1) and "still busy" in reply.notes[0]


def test_a_busy_app_is_named_and_waited_for(form, agent):
    form.root.add(button("Stall", partial(form.program.hang, 4)))
    click(agent, form, "Stall", observe=False)
    assert agent.refusal("get_window_state", pid=form.pid).code == "app_not_responding"
    assert 'button "Press"' in agent("wait_for", pid=form.pid, selector='"Press"').rows


def test_an_app_that_quits_on_a_click_is_reported_closed(form, agent):
    form["Idle"].on_press = form.close
    reply = click(agent, form, "Idle")
    assert (reply.effect, reply.closed) == ("changed", [form.id])


@pytest.mark.parametrize("waits", [0, 3])
def test_a_file_dialog_that_shows_after_the_last_look_is_in_the_reply(waits, form, desktop, loop, person):
    asked = itertools.count()

    def awaits_dialog(pid, since):
        if (turn := next(asked)) == waits:
            form.dialog("Save As", button("Save"))
        return turn < waits

    agent = Agent(loop, dispatcher_for(replace(desktop.backend(), awaits_dialog=awaits_dialog), person))
    reply = click(agent, form, "Idle")
    assert (reply.effect, titles(reply)) == ("changed", ["Save As"])


def test_another_apps_new_window_is_no_effect(form, desktop, agent, later):
    later(0.1, partial(desktop.window, text("Mail"), app="Other"))
    reply = click(agent, form, "Pressed 0")
    assert (reply.effect, reply.opened) == ("unknown", []) and len(desktop.stack) == 2
