"""`changed` means that the input did something."""

import itertools
import os

import pytest

from support.memory.widgets import Widget, button, text, textbox


def every(later, seconds, change):
    def tick(count):
        change(count)
        later(seconds, tick, count + 1)

    later(seconds, tick, 1)


@pytest.fixture
def window(desktop):
    counts, count = itertools.count(1), text("Pressed 0")
    return desktop.window(
        Widget("tab", "Order", states=["selectable"]),
        textbox("Name"),
        button("Dead"),
        button("Count", lambda: count.set(name=f"Pressed {next(counts)}")),
        count,
        text("Ready"),
        Widget("canvas", "Board"),
    )


def click(agent, window, name):
    return agent("click", window_id=window.id, selector=f'"{name}"')


def test_a_button_that_only_takes_the_focus_has_done_nothing(window, agent):
    reply = click(agent, window, "Dead")
    assert (reply.effect, reply.notes, window.focus) == ("unknown", ["only the focus moved"], window["Dead"])


def test_a_key_that_does_nothing_where_it_was_sent_has_done_nothing(window, agent):
    assert agent("press_key", pid=window.pid, selector='"Name"', key="F9").effect == "unknown"


def test_the_focus_is_the_effect_of_a_click_in_a_field_and_of_tab(window, agent):
    assert click(agent, window, "Name").effect == agent("press_key", pid=window.pid, key="Tab").effect == "changed"


def test_a_tabs_name_alone_is_no_effect(window, agent, later):
    later(0.2, lambda: window["Order"].set(name="Order - Memory usage - 24 MB"))
    assert click(agent, window, "Dead").effect == "unknown"


@pytest.mark.parametrize("is_known", [False, True])
@pytest.mark.parametrize("seconds", [0.02, 0.25, 1])
@pytest.mark.parametrize("phase", [0, 0.3, 0.7])
def test_a_clock_is_no_effect_and_hides_none(phase, seconds, is_known, window, agent, later, wait):
    clock = window.root.add(text("12:00:00"))
    every(later, seconds, lambda count: clock.set(name=f"12:00:{count:02}"))
    if is_known:
        agent("get_window_state", pid=window.pid)
        wait(3)
    wait(phase)
    assert [click(agent, window, each).effect for each in ("Dead", "Count", "Dead")] == [
        "unknown",
        "changed",
        "unknown",
    ]


def test_a_spinner_of_letters_is_no_effect(window, agent, later):
    spinner = window["Ready"]
    every(later, 0.015, lambda count: spinner.set(name="a" * count))
    reply = click(agent, window, "Dead")
    assert reply.effect == "unknown" and "keeps changing" in reply.notes[0]


@pytest.mark.parametrize("seconds", [0.02, 0.5])
def test_an_animation_is_no_effect(seconds, window, agent, later):
    every(later, seconds, lambda count: window.set(colour=(count * 37 % 256, 0, 0)))
    reply = click(agent, window, "Board")
    assert reply.effect == "unknown" and "picture that keeps changing" in reply.notes[0]


def test_a_counter_that_starts_in_a_still_window_is_an_effect(window, agent, later, wait):
    progress = window.root.add(text("0%"))
    window["Dead"].on_press = lambda: every(later, 0.2, lambda count: progress.set(name=f"{count}%"))
    agent("get_window_state", pid=window.pid)
    wait(2)
    assert click(agent, window, "Dead").effect == "changed"


def test_a_clock_that_the_last_click_started_is_no_effect_of_this_one(window, agent, later, wait):
    clock = window.root.add(text("0"))
    window["Count"].on_press = lambda: (clock.set(name="1"), every(later, 0.5, lambda n: clock.set(name=f"{n + 1}")))
    agent("get_window_state", pid=window.pid)
    wait(2)
    assert [click(agent, window, each).effect for each in ("Count", "Dead")] == ["changed", "unknown"]


@pytest.mark.parametrize("pause", [0, 0.8, 0.85, 0.9, 0.95])
def test_a_timer_that_ticks_just_after_the_next_click_is_no_effect_of_it(pause, window, agent, later, wait):
    timer = window.root.add(text("Stopped"))
    window["Count"].on_press = lambda: (timer.set(name="0:00"), every(later, 1, lambda n: timer.set(name=f"0:{n:02}")))
    agent("get_window_state", pid=window.pid)
    wait(2)
    assert click(agent, window, "Count").effect == "changed"
    wait(pause)
    assert click(agent, window, "Dead").effect == "unknown"


@pytest.mark.parametrize("gaps", [(0.3, 1), (1.4, 1), (2, 1)])
def test_a_clock_that_ticks_unevenly_is_no_effect(gaps, window, agent, later):
    clock = window.root.add(text("12:00:00"))
    for count, seconds in enumerate(itertools.accumulate((0.3, *gaps)), 1):
        later(seconds, lambda count=count: clock.set(name=f"12:00:{count:02}"))
    assert click(agent, window, "Dead").effect == "unknown"


@pytest.mark.parametrize("phase", [0.1, 0.5, 0.95])
@pytest.mark.parametrize("gap", [0.05, 0.2, 0.6])
def test_a_clock_that_is_missing_for_a_moment_at_each_tick_is_no_effect(phase, gap, window, agent, later):
    clocks = [window.root.add(text("12:00:00"))]

    def tick(count):
        clocks.pop().remove()
        later(gap, lambda: clocks.append(window.root.add(text(f"12:00:{count:02}"))))
        later(1, tick, count + 1)

    later(phase, tick, 1)
    assert click(agent, window, "Dead").effect == "unknown"


def test_a_number_that_a_click_takes_away_is_an_effect(window, agent):
    window["Dead"].on_press = window.root.add(text("3 unread")).remove
    assert click(agent, window, "Dead").effect == "changed"


def test_a_counter_that_ticks_as_the_watch_begins_is_no_effect(window, agent, later):
    counter = window.root.add(text("0"))
    for count, seconds in enumerate((0.3, 0.6, 1.6), 1):
        later(seconds, lambda count=count: counter.set(name=str(count)))
    assert click(agent, window, "Dead").effect == "unknown"


def test_a_time_that_a_click_sets_is_an_effect(window, agent):
    position = window.root.add(text("0:00"))
    window["Dead"].on_press = lambda: position.set(name="0:30")
    assert click(agent, window, "Dead").effect == "changed"


@pytest.mark.parametrize("name", ["Count", "Board"])
def test_a_window_is_watched_for_ticks_only_once(name, window, agent):
    reds = itertools.count(0, 50)
    window.on_pointer = lambda _: window.set(colour=(next(reds), 0, 0))
    first, *others = (click(agent, window, name) for _ in range(3))
    assert first.effect == "changed" and all(each.effect == "changed" and each.seconds < 0.7 for each in others)


def test_an_app_that_has_ended_is_said_to_have_exited(window, agent):
    window["Dead"].on_press = window.close
    assert '"Form" has exited' in click(agent, window, "Dead").notes[0]


def test_an_app_that_runs_on_without_windows_is_not(desktop, agent):
    (program := desktop.program()).pid = os.getpid()
    window = program.open("Form", button("Hide", lambda: window.close()))
    reply = click(agent, window, "Hide")
    assert (reply.closed, reply.notes) == ([window.id], [])


@pytest.mark.parametrize("modal", [False, True])
def test_a_dialog_from_another_process_is_announced_and_goes_by_its_owners_name(modal, window, desktop, agent):
    plugin = desktop.program("Plugin")
    window["Dead"].on_press = lambda: plugin.open(
        "JPEG", button("Export"), kind="dialog", modal=modal, owner_id=window.id
    )
    assert [each["title"] for each in click(agent, window, "Dead").opened] == ["JPEG"]
    assert [each["title"] for each in agent("list_windows", app="Form").windows] == ["JPEG", "Form"]
    agent("click", app="Form", selector='"Export"')
    assert plugin.log == [("events", "click", "Export")]


def test_such_a_dialog_gains_nothing_from_its_owners_approval(window, desktop, agent, settings):
    settings.write_text('never_allow = ["Vault"]\n')
    desktop.program("Vault").open("Unlock", text("secret"), kind="dialog", modal=True, owner_id=window.id)
    assert "secret" not in agent("get_window_state", app="Form").text
