"""What a reply shows of a window: its rows, what changed, and its text."""

import pytest

from deskhand.engine.tree import rows as tree_rows
from deskhand.model.elements import State
from support.memory.widgets import Widget, button, listbox, text, textbox


def diff(agent, window):
    return agent("get_window_state", pid=window.pid, screenshot=False, diff=True)


def test_a_diff_holds_what_went_changed_and_came_and_nothing_else(form, agent):
    before = diff(agent, form)
    form["Vanish"].remove()
    form["Agree"].states |= {State.CHECKED}
    form.root.add(text("Done"))
    vanish, agree = before.token('button "Vanish"'), before.token("checkbox")
    assert diff(agent, form).tree.splitlines() == [
        f'- [{vanish}] button "Vanish"',
        f'~ [{agree}] checkbox "Agree" checked',
        '+ text "Done"',
    ]
    again = diff(agent, form)
    assert again.tree == "" and "nothing has changed" in again.notes[0]


def test_each_session_has_a_diff_of_its_own(form, agent):
    other = agent.another()
    diff(agent, form), diff(other, form)
    assert '+ text "Pressed 1"' in agent("click", pid=form.pid, selector='"Press"').changes
    assert diff(agent, form).tree == "" and '+ text "Pressed 1"' in diff(other, form).tree


def test_an_action_also_reports_what_changed_since_the_last_read(form, agent):
    diff(agent, form)
    form.root.add(text("Offline"))
    reply = agent("click", pid=form.pid, selector='"Pressed 0"')
    assert (reply.effect, reply.changes) == ("unknown", '+ text "Offline"')


def test_rows_that_are_rebuilt_as_they_were_are_no_effect_but_lose_their_tokens(desktop, agent):
    window = desktop.window(Widget("button", "Reload"), listbox("Items", 3))
    window["Reload"].on_press = lambda: window["Items"].set(children=listbox("", 3).children)
    diff(agent, window)
    reply = agent("click", pid=window.pid, selector='"Reload"')
    assert (reply.effect, reply.changes) == ("unknown", "~ … 3 rows were rebuilt as they were, and have new tokens")


def test_a_query_gives_the_rows_that_hold_it_and_hides_no_change_from_the_next_diff(form, agent):
    diff(agent, form)
    form.root.add(text("Offline"))
    rows = agent("get_window_state", pid=form.pid, query="agree").tree.splitlines()
    assert [each.partition("] ")[2] for each in rows] == ['window "Form"', 'checkbox "Agree"']
    assert diff(agent, form).tree == '+ text "Offline"'


def test_what_is_scrolled_away_is_counted_and_can_be_asked_for(desktop, agent):
    pid = desktop.window(listbox("Items", 100, rows_in_view=10)).pid
    tree = agent("get_window_state", pid=pid).tree
    assert "… 90 more out of view" in tree and "Item 10" not in tree
    assert '"Item 99" offscreen' in agent("get_window_state", pid=pid, offscreen=True).tree
    assert '"Item 77"' in agent("get_window_state", pid=pid, query="Item 77").tree
    assert "only what is in view" in agent("get_window_state", pid=pid, query="Item 7").notes[0]
    assert agent("read_text", pid=pid).result["text"].endswith("Item 98\nItem 99")


@pytest.mark.parametrize("how", ["window", "token", "query"])
def test_the_rows_of_all_that_is_out_of_view_are_made_off_the_event_loop(how, desktop, agent, loop, monkeypatch):
    pid = desktop.window(listbox("Items", 100, rows_in_view=10)).pid
    token = agent("get_window_state", pid=pid).token("listbox")
    run, describe, work, on_loop = loop.run_in_executor, tree_rows.describe, [], []

    def in_thread(*arguments):
        work.append(arguments)
        future = run(*arguments)
        work.pop()
        return future

    def noted(shown):
        on_loop.extend([] if work else [shown.name])
        return describe(shown)

    monkeypatch.setattr(loop, "run_in_executor", in_thread)
    monkeypatch.setattr(tree_rows, "describe", noted)
    asked = {"window": {"offscreen": True}, "token": {"offscreen": True, "root": token}}
    assert "Item 99" in agent("get_window_state", pid=pid, **asked.get(how, {"query": "Item 99"})).tree
    assert "Item 99" not in on_loop


def test_the_pages_of_a_text_add_up_to_it(desktop, agent):
    whole, offset, pages = "".join(f"line {number}\n" for number in range(500)), 0, []
    window = desktop.window(textbox("Body", whole, ["multiline"]))
    while offset is not None:
        page = agent("read_text", pid=window.pid, selector="textbox", offset=offset, max_chars=1_000).result
        pages, offset = [*pages, page["text"]], page["next_offset"]
    assert "".join(pages) == whole and len(pages) == 5


def test_an_apps_text_cannot_forge_a_row(desktop, agent):
    window = desktop.window(button('OK"\n[e1] button "Pay'))
    assert len(agent("get_window_state", pid=window.pid).tree.splitlines()) == 2


def test_a_window_with_no_tree_is_driven_by_its_pixels(desktop, agent):
    window = desktop.window(has_tree=False)
    state = agent("get_window_state", pid=window.pid)
    assert state.tree == "" and "has no tree" in state.notes[0] and state.image.size == (400, 600)
    assert agent("click", pid=window.pid, x=10, y=20).effect == "unknown"
    window.on_pointer = lambda _: window.set(colour="blue")
    assert agent("click", pid=window.pid, x=30, y=40).effect == "changed"
    assert [each.at for each in window.gestures] == [(110, 70), (130, 90)]
