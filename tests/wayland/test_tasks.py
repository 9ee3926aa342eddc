"""The calculator and the editor, covered, with the person typing throughout."""

import re

import pytest

from support.agent import RefusedError
from support.desk import FIXTURES, App
from support.waiting import until

pytestmark = pytest.mark.full
TEXT = "Grüße, 世界! 👩‍👩‍👧 שלום é\nsecond line"


def test_a_sum_in_the_calculator(request, desk, start, witness, agent):
    if desk.name == "sway" and "\t1:48." in desk.session.run("dpkg-query", "--show", "gnome-calculator"):
        reason = "Calculator 48 drops its keypad from its tree when it is resized, as sway does for the witness."
        request.applymarker(pytest.mark.xfail(reason=reason, raises=RefusedError, strict=True))
    pid = start(["gnome-calculator"], ready='button "7"').pid
    person = witness()
    for name in "7×6=":
        agent("click", pid=pid, selector=f'button "{name}"')
    assert 'value="42"' in agent("get_window_state", pid=pid, screenshot=False).text
    assert person.disturbances() == []


@pytest.mark.parametrize("command", [["mousepad"], ["featherpad", "--standalone"]], ids=lambda each: each[0])
def test_editing_and_saving_a_file(command, start, witness, agent, tmp_path):
    (file := tmp_path / "notes.txt").write_text("one two\n")
    pid = start([*command, file], ready="textbox").pid
    person = witness()
    body = agent("get_window_state", pid=pid, screenshot=False).token('textbox value="one two')
    assert agent("select_text", element_token=body, text="two").effect == "confirmed"
    assert agent("type_text", element_token=body, text=TEXT).effect == "confirmed"
    agent("invoke_menu", pid=pid, path="File > Save")
    until(lambda: file.read_text() == f"one {TEXT}\n")
    assert person.disturbances() == []


def test_saving_through_a_modal_gtk3_dialog(desk, start, allow, witness, agent, tmp_path):
    editor, file = start(["mousepad"], ready="textbox"), tmp_path / "säved.txt"
    allow(editor)
    pid, person = editor.pid, witness()
    assert agent("type_text", pid=pid, text=TEXT).effect == "confirmed"
    if desk.name == "gnome":
        # The dialog would get the person's keys, so it is opened only in a pause.
        error = agent.refusal("invoke_menu", pid=pid, path="File > Save As")
        assert (error.code, error.dispatched) == ("person_active", False)
        person.stop_typing()
    assert "opened: dialog" in agent("invoke_menu", pid=pid, path="File > Save As").text
    person.start_typing()
    agent("set_value", pid=pid, selector='textbox "Name"', value=str(file))
    agent("click", pid=pid, selector='button "Save"')
    until(lambda: file.exists() and file.read_text() == TEXT)
    assert person.disturbances() == []


def test_a_launched_editor_takes_keys_in_the_background(desk, witness, agent, tmp_path):
    person, file = witness(), tmp_path / "launched.txt"
    window = int(re.search(r"window_id=(\d+)", agent("launch_app", app="Mousepad").text)[1])
    agent("type_text", window_id=window, text=TEXT)
    assert "opened: dialog" in agent("press_key", window_id=window, key="ctrl+shift+s").text
    agent("press_key", app="Mousepad", key="ctrl+a")
    agent("type_text", app="Mousepad", text=str(file))
    agent("press_key", app="Mousepad", key="Return")
    until(lambda: file.exists() and file.read_text() == TEXT)
    assert agent("get_window_state", window_id=window).image
    assert agent("manage_window", window_id=window, action="close").effect == "confirmed"
    assert person.disturbances() == []


def test_a_launched_gtk4_editor_takes_keys_in_the_background(desk, witness, agent):
    person = witness()
    window = int(re.search(r"window_id=(\d+)", agent("launch_app", app="org.gnome.TextEditor").text)[1])
    person.app.expect(focused=True)
    assert agent("type_text", window_id=window, selector="textbox", text="Grüße, 世界!").effect == "confirmed"
    erased = agent("press_key", window_id=window, key="BackSpace").text
    shown = re.search(r'value="([a-z]*)Grüße, 世界"', erased)
    assert shown, erased
    # A key that is down as the focus returns reaches both windows, so the person may miss none.
    noticed = person.disturbances() + [f"keys: the editor got {each}" for each in shown[1]]
    if desk.name == "gnome" and {each.partition(":")[0] for each in noticed} == {"keys"}:
        pytest.xfail("without the extension its window has the focus for a moment as it opens, and got a key")
    assert noticed == []


def test_a_qt_app_is_found_though_accessibility_was_off(desk, agent, tmp_path):
    desk.run("daemon", "stop")
    desk.bus.set_accessibility(False)
    try:
        log = tmp_path / "log.jsonl"
        process = desk.spawn(["env", "-u", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON", *FIXTURES["qt"][:-1], log], tmp_path)
        # The daemon must come later. A Qt that is still starting may find accessibility on, or miss the change.
        until(log.exists, 60)
        (window,) = until(lambda: desk.call("list_windows", pid=process.pid)["windows"])
        agent("click", pid=process.pid, selector='button "Press"')
        App(process, window["window_id"], process.pid, log).expect(pressed=1)
    finally:
        desk.bus.set_accessibility(True)
