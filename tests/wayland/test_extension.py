"""The GNOME Shell extension: who may use it, and what it gives."""

import socket
import subprocess
from contextlib import closing

import pytest

from deskhand.model import compositors
from support.agent import DESKHAND
from support.compositors import GnomeWithExtension
from support.waiting import until

pytestmark = [
    pytest.mark.full,
    pytest.mark.parametrize("desk", [GnomeWithExtension], indirect=True, ids=["gnome+extension"]),
]
TYPING = {"selector": 'textbox "Name"', "text": "x", "delivery_mode": "foreground"}
_ALT, _F2, _ESCAPE = 56, 60, 1


def test_this_shell_is_one_that_it_declares(desk):
    assert desk.session.run("gnome-shell", "--version").split()[-1].split(".")[0] in compositors.shell_versions()


def test_it_answers_no_other_program(desk):
    assert "extension" in desk.call("status")["backend"]
    with closing(socket.socket(socket.AF_UNIX)) as stranger:
        stranger.settimeout(10)
        stranger.connect(str(desk.folder / "deskhand-shell.wayland-0"))
        assert stranger.recv(100) == b""


def test_it_hands_out_nothing_while_the_screen_is_locked(desk, start, agent, tmp_path):
    form = start("gtk3", ready="button")
    agent("capture", action="start", pid=form.pid, recording_path=str(tmp_path / "form.mp4"), preview=False)
    with desk.session.locked():
        for tool, arguments in (("list_windows", {}), ("get_window_state", {}), ("type_text", TYPING)):
            error = agent.refusal(tool, pid=form.pid, **arguments)
            assert error.code == "needs_person" and "locked" in error.text
        until(lambda: "locked" in agent("capture", action="status").text)
        assert desk.call("status")["ok"]
    assert agent("get_window_state", pid=form.pid).image


def test_no_key_is_sent_while_a_prompt_of_the_shell_has_the_keyboard(desk, start, agent):
    form = start("gtk3", ready="button")
    desk.hands.tap(_ALT, _F2)
    try:
        error = agent.refusal("type_text", pid=form.pid, **TYPING)
    finally:
        desk.hands.tap(_ESCAPE)
    assert (error.code, error.dispatched) == ("person_active", False) and "prompt" in error.text


def test_a_covered_window_goes_on_drawing(start, witness, agent):
    form, person = start("gtk4", ready="button"), witness()
    before = agent("get_window_state", pid=form.pid).image
    agent("set_value", pid=form.pid, selector='textbox "Name"', value="█" * 30)
    after = agent("get_window_state", pid=form.pid).image
    assert before.convert("L").histogram()[:100] != after.convert("L").histogram()[:100]
    assert person.disturbances() == []


def test_a_command_that_no_action_is_named_for_is_refused_with_the_actions(start, witness, agent):
    editor, person = start(["gnome-text-editor"], ready="textbox"), witness()
    error = agent.refusal("invoke_menu", pid=editor.pid, path="Main Menu > Find/Replace")
    assert (error.code, error.dispatched) == ("background_unavailable", False) and "page.begin_replace" in error.text
    assert agent.refusal("invoke_menu", pid=editor.pid, path="Main Menu > Copy All").code == "needs_person"
    assert '"Replace' in agent("invoke_menu", pid=editor.pid, path="Main Menu > page.begin_replace").text
    assert person.disturbances() == []


def test_once_it_is_removed_the_portals_serve(desk):
    assert "extension" in desk.call("status")["backend"]
    try:
        assert "Removed" in desk.run("extension", "uninstall").stdout
        until(lambda: desk.call("status").get("backend") == "wayland+atspi (GNOME)")
        assert "not installed" in desk.run("extension", "uninstall").stdout
        assert "deskhand extension install" in desk.run("setup", "--mode", "standard").stdout
    finally:
        subprocess.run([DESKHAND, "extension", "install"], env=desk.environment, check=True, capture_output=True)
    until(lambda: desk.run("daemon", "stop") and "extension" in desk.call("status")["backend"])
