"""Apps, buses and servers that hang or die cost a clear error, and nothing else."""

import json
import os
import signal
import subprocess

import psutil
import pytest

from deskhand.desktops import private
from support.agent import DESKHAND, Agent
from support.desk import Desk
from support.processes import has_ended
from support.waiting import until


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_a_stopped_app_delays_no_other_and_works_again(toolkit, covered, agent):
    stopped, other = covered(toolkit, ready="button"), covered("gtk3", ready="button")
    os.kill(stopped.pid, signal.SIGSTOP)
    stuck = [
        agent.begin("get_window_state", pid=stopped.pid),
        agent.begin("click", pid=stopped.pid, selector='"Press"'),
    ]
    agent("get_window_state", pid=other.pid)
    assert not any(each.done() for each in stuck)
    for each in stuck:
        text = each.result().content[0].text
        assert text.startswith("app_not_responding") and "may have reached" not in text
    os.kill(stopped.pid, signal.SIGCONT)
    agent("click", pid=stopped.pid, selector='"Press"')
    stopped.expect(pressed=1)


def test_a_busy_app_is_named_and_waited_for(covered, agent):
    app = covered("gtk3", ready="button")
    agent("click", pid=app.pid, selector='"Stall"', observe=False)
    assert agent.refusal("get_window_state", pid=app.pid).code == "app_not_responding"
    agent("wait_for", pid=app.pid, selector='"Press"')


@pytest.mark.parametrize(("tool", "arguments"), [("get_window_state", {}), ("type_text", {"text": "é世a" * 3000})])
def test_an_app_that_exits_in_the_middle(tool, arguments, covered, agent):
    app = covered("gtk3", ready="button")
    if not arguments:
        os.kill(app.pid, signal.SIGSTOP)
    call = agent.begin(tool, window_id=app.window_id, **arguments)
    until(app.log_file.exists) if arguments else agent("status")
    os.kill(app.pid, signal.SIGKILL)
    text = call.result().content[0].text
    assert text.startswith("window_not_found") and ("may have reached" in text) == bool(arguments)


def test_eight_sessions_on_four_apps(covered, agent, desk):
    apps = [covered(toolkit, ready="button") for toolkit in ("gtk3", "gtk4", "qt", "gtk4")]
    script = """
import re, sys
pid, letter = int(sys.argv[1]), sys.argv[2]
for _ in range(3):
    state = get_window_state(pid=pid)
    assert state.window.pid == pid and state.screenshot_size[0] == state.window.bounds.width
    token = re.search(r'(e\\d+)] textbox "Name"', state.tree)[1]
    type_text(text=letter * 10, element_token=token)
print(token)
"""
    file = desk.folder / "script.py"
    file.write_text(script)
    letters = "aébжc世dñ"
    runs = [
        subprocess.Popen(
            [DESKHAND, "exec", "--session", letter, file, str(apps[number // 2].pid), letter],
            env=desk.environment,
            stdout=subprocess.PIPE,
        )
        for number, letter in enumerate(letters)
    ]
    assert len({each.communicate()[0] for each in runs}) == 8 and not any(each.returncode for each in runs)
    for number, app in enumerate(apps):
        name = app.state()["name"]
        assert sorted(name[at : at + 10] for at in range(0, len(name), 10)) == sorted(
            each * 10 for each in letters[2 * number :][:2] * 3
        )


def test_a_full_disk_is_named_and_leaves_no_half_file(covered, desk, tmp_path):
    app, file = covered("gtk3"), tmp_path / "shot.png"
    arguments = json.dumps({"pid": app.pid, "screenshot_path": str(file)})
    # A limit on file size fails a write as a full disk does, and needs no mount.
    done = subprocess.run(
        ["prlimit", "--fsize=100", DESKHAND, "call", "get_window_state", arguments],
        env=desk.environment,
        capture_output=True,
    )
    error = json.loads(done.stdout)["error"]
    assert (error["code"], "shot.png" in error["message"], "disk space" in error["hint"]) == (
        "system_error",
        True,
        True,
    )
    assert not file.exists()


@pytest.fixture
def fragile(tmp_path, monkeypatch):
    """A desktop of the test's own, to break."""
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path / "host"))
    desk = Desk(private.start("fragile"), tmp_path)
    yield desk
    desk.end_apps()
    private.stop("fragile")


def process_named(desk, name):
    folder = desk.environment["XDG_RUNTIME_DIR"]
    return next(
        each
        for each in psutil.process_iter(["cmdline", "environ"])
        if name in " ".join(each.info["cmdline"] or ())
        and (each.info["environ"] or {}).get("XDG_RUNTIME_DIR") == folder
    )


def test_a_stopped_registry_blocks_neither_start_up_nor_other_tools(fragile, tmp_path):
    app = fragile.start("gtk3", tmp_path)
    until(lambda: "Press" in fragile.call("get_window_state", pid=app.pid)["tree"])
    fragile.run("daemon", "stop")
    registry = process_named(fragile, "at-spi2-registryd")
    registry.suspend()
    assert fragile.call("list_windows")["ok"]
    assert "registry does not answer" in fragile.run("status").stdout
    assert fragile.call("get_window_state", pid=app.pid)["error"]["code"] == "app_not_responding"
    registry.resume()
    assert "Press" in fragile.call("get_window_state", pid=app.pid)["tree"]


def test_a_restarted_accessibility_bus_is_found_again(fragile, tmp_path):
    first = fragile.start("gtk4", tmp_path)
    until(lambda: "Press" in fragile.call("get_window_state", pid=first.pid)["tree"])
    process_named(fragile, "accessibility.conf").kill()
    second = fragile.start("gtk4", tmp_path)
    until(lambda: "Press" in fragile.call("get_window_state", pid=second.pid).get("tree", ""))
    assert "not on the accessibility bus" in fragile.call("get_window_state", pid=first.pid)["notes"][0]


def test_a_lost_x_server_ends_the_daemon_and_is_named(fragile, tmp_path):
    app, daemon = fragile.start("gtk3", tmp_path), psutil.Process(fragile.daemon_pid())
    with Agent(fragile.environment) as agent:
        waiting = agent.begin("wait_for", pid=app.pid, text="never")
        agent("status")
        os.kill(fragile.desktop.server_pid, signal.SIGTERM)
        assert waiting.result().content[0].text.startswith("no_desktop")
        until(lambda: has_ended(daemon))
