"""Keys arrive whole, in order and in the right window, whatever state the person's keyboard is in."""

import os
import signal
import subprocess
import time

import psutil
import pytest

from support.agent import Agent
from support.browsers import browser_command
from support.desk import APPS
from support.waiting import until

TOOLKITS = ["gtk3", "gtk4", "qt"]
CJK = "".join(chr(0x4E00 + 7 * step) for step in range(300))
HARD = "Zz Yy @#{}[]~^`'\" äÄßéñ e\u0301 Жж שלום مرحبا 👩‍👩‍👧 🇩🇪"
SHIFT, CAPS_LOCK = 50, 66


def type_name(agent, app, text):
    return agent("type_text", pid=app.pid, selector='textbox "Name"', text=text)


@pytest.fixture
def setxkbmap(desk):
    def setxkbmap(*arguments):
        subprocess.run(["setxkbmap", "-option", "", *arguments], env=desk.environment, check=True)

    yield setxkbmap
    setxkbmap("us", "-variant", "")


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_a_thousand_characters_with_hundreds_of_distinct_ones(toolkit, covered, agent):
    app, text = covered(toolkit), (HARD + CJK + "The quick brown fox. " * 40)[:1000]
    assert type_name(agent, app, text).effect == "confirmed"
    app.expect(name=text)


def test_the_focus_is_found_in_a_gtk3_app_that_is_busy(covered, agent):
    app = covered(["/usr/bin/python3", APPS / "gtk_busy.py", "{log}"], ready="textbox")
    assert agent("type_text", pid=app.pid, text="one").effect == "confirmed"
    agent("type_text", pid=app.pid, text="\ttwo")
    app.expect(texts=["one", "two", ""])


@pytest.fixture
def heard(desk, tmp_path):
    """The file in which a stand-in for a screen reader notes each key."""
    file = tmp_path / "heard"
    listener = desk.spawn(["/usr/bin/python3", APPS / "slow_listener.py", file], tmp_path)
    until(file.exists)
    yield file
    listener.terminate()
    listener.wait(20)


def test_typing_goes_on_while_the_app_waits_for_a_screen_reader_at_each_key(heard, start, agent):
    text = "takes a while to hear"
    app = start("gtk3", ready="button")
    assert type_name(agent, app, text).effect == "confirmed"
    app.expect(name=text)
    assert "while" in heard.read_text()


def test_with_a_screen_reader_a_dialog_that_a_menu_opened_takes_keys(heard, covered, agent, tmp_path):
    pid = covered(["mousepad"], ready="textbox").pid
    agent("type_text", pid=pid, text="one")
    assert "opened: dialog" in agent("invoke_menu", pid=pid, path="File > Save As").text
    agent("click", pid=pid, selector='listitem "Home"')
    agent("set_value", pid=pid, selector='textbox "Name:"', value="note")
    agent("type_text", pid=pid, selector='textbox "Name:"', text="\n")
    until(lambda: (tmp_path / "note").exists() and (tmp_path / "note").read_text().strip() == "one")
    assert "Return" in heard.read_text()


def test_connections_of_finished_actions_do_not_pile_up(covered, agent):
    pid = covered(["mousepad"], ready="textbox").pid
    counts = []
    for _ in range(6):
        agent("invoke_menu", pid=pid, path="View > Line Numbers")
        counts.append(psutil.Process(pid).num_fds())
    assert counts[-1] <= counts[0] + 1


def test_hard_text_in_chromium(covered, agent, site, tmp_path):
    app = covered(browser_command("chromium", site.url, tmp_path), ready='button "Send"')
    agent("type_text", pid=app.pid, selector='textbox "Notes"', text=HARD + CJK[:60])
    agent("click", pid=app.pid, selector='button "Send"')
    assert until(lambda: site.requests.get("/order"))["notes"] == HARD + CJK[:60]


@pytest.mark.parametrize("toolkit", TOOLKITS)
@pytest.mark.full
def test_any_layout_and_group(toolkit, covered, agent, setxkbmap, desk):
    app = covered(toolkit)
    layouts = [
        ["de"],
        ["fr"],
        ["us", "-variant", "intl"],
        ["ru", "-variant", ""],
        ["us,ru", "-option", "grp:caps_toggle"],
    ]
    for number, layout in enumerate(layouts):
        setxkbmap(*layout)
        if "us,ru" in layout:
            desk.screen.key(CAPS_LOCK)
        agent("press_key", pid=app.pid, selector='textbox "Name"', key="ctrl+a")
        agent("type_text", pid=app.pid, text=f"{number} {HARD}")
        app.expect(name=f"{number} {HARD}")
    desk.screen.key(CAPS_LOCK)


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_caps_lock_and_a_held_shift_stay_the_persons(toolkit, covered, agent, desk):
    app = covered(toolkit)
    desk.screen.key(CAPS_LOCK)
    desk.screen.key(SHIFT, down=True)
    try:
        type_name(agent, app, "mixed Case 1! é")
        assert desk.screen.core.QueryPointer(desk.screen.root).reply().mask == 3
    finally:
        desk.screen.key(SHIFT, down=False)
        desk.screen.key(CAPS_LOCK)
    app.expect(name="mixed Case 1! é")


@pytest.mark.full
@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_with_ibus_running(toolkit, covered, agent, desk, tmp_path):
    desk.spawn(["ibus-daemon", "--xim", "--panel=disable", "--config=disable"], tmp_path)
    until(lambda: list(tmp_path.glob(".config/ibus/bus/*")))
    app = covered(toolkit, environment={"GTK_IM_MODULE": "ibus", "QT_IM_MODULE": "ibus", "XMODIFIERS": "@im=ibus"})
    with open(f"/proc/{app.pid}/maps") as maps:
        assert "ibus" in maps.read()
    type_name(agent, app, HARD + CJK[:60])
    app.expect(name=HARD + CJK[:60])


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_keys_reach_the_named_window_and_not_its_sibling(toolkit, covered, agent):
    app = covered(toolkit)
    sibling = int(agent("click", pid=app.pid, selector='button "Sibling"').text.split("window_id=")[1].split()[0])
    for _ in range(2):
        agent("type_text", window_id=app.window_id, selector='textbox "Name"', text="a")
        agent("type_text", window_id=sibling, text="b")
    app.expect(name="aa", note="bb")


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_a_person_typing_in_the_same_app_is_left_alone(toolkit, start, agent, desk):
    app = start(toolkit)
    sibling = int(agent("click", pid=app.pid, selector='button "Sibling"').text.split("window_id=")[1].split()[0])
    time.sleep(1.1)
    desk.screen.activate(sibling)
    desk.screen.key(24)
    call, typed = agent.begin("type_text", window_id=app.window_id, selector='textbox "Name"', text="agent"), 1
    while not call.done():
        desk.screen.key(24)
        typed += 1
        time.sleep(0.05)
    assert call.result().content[0].text.startswith("person_active")
    # Once they pause, the agent has its turn, and they can go on afterwards.
    agent("type_text", window_id=app.window_id, selector='textbox "Name"', text="agent")
    desk.screen.key(25)
    app.expect(name="agent", note="q" * typed + "w")


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_tab_does_not_carry_text_into_a_password_field(toolkit, covered, agent):
    app = covered(toolkit)
    refusal = agent.refusal("type_text", pid=app.pid, selector='textbox "Name"', text="me\tsecret")
    assert (refusal.code, refusal.dispatched) == ("secure_field", True)
    assert agent.refusal("press_key", pid=app.pid, key="x").code == "secure_field"
    agent("press_key", pid=app.pid, key="shift+Tab")
    app.expect(name="me", password=None)


def test_agents_never_interleave_their_keys(covered, agent, desk):
    apps = [covered(toolkit) for toolkit in ("gtk3", "gtk4", "gtk4")]
    with Agent(desk.environment) as other:
        texts = {agent: "aé" * 100, other: "b世" * 100}
        calls = [
            (each, each.begin("type_text", pid=app.pid, selector='textbox "Name"', text=text))
            for app in apps
            for each, text in texts.items()
        ]
        for each, call in calls:
            each.finish(call)
    first, second = texts.values()
    assert all(app.state()["name"] in (first + second, second + first) for app in apps)


def test_an_open_menu_in_one_app_does_not_catch_another_apps_keys(covered, agent):
    with_menu, other = covered("gtk3"), covered("gtk4")
    assert "opened: popup" in agent("click", pid=with_menu.pid, selector="combobox").text
    type_name(agent, other, "mine")
    agent("click", pid=with_menu.pid, selector='"Blue"')
    other.expect(name="mine")
    with_menu.expect(colour="Blue")


def test_the_persons_keymap_is_put_back_exactly(covered, agent, desk, setxkbmap):
    app = covered("gtk4")
    setxkbmap("de,ru")

    def dump():
        return subprocess.check_output(["xkbcomp", "-w0", "-xkb", desk.desktop.display, "-"])

    before = dump()
    type_name(agent, app, CJK[:80])
    assert dump() != before
    desk.run("daemon", "stop")
    assert dump() == before


def begin_slow_drag(agent, app):
    """A drag that is stuck with its button down, because the app has stopped."""
    agent("get_window_state", pid=app.pid)
    call = agent.begin("drag", pid=app.pid, from_x=20, from_y=20, to_x=300, to_y=300)
    until(lambda: app.state().get("kind") in ("press", "drag"))
    os.kill(app.pid, signal.SIGSTOP)
    assert app.state()["kind"] != "release"
    return call


def test_a_cancelled_drag_lets_go(covered, agent):
    app = covered("tk")
    begin_slow_drag(agent, app).cancel()
    time.sleep(0.3)
    os.kill(app.pid, signal.SIGCONT)
    app.expect(kind="release")
    assert app.state()["x"] != 300


def test_a_daemon_that_starts_after_a_crash_lets_go(covered, agent, desk):
    app, daemon = covered("tk"), desk.daemon_pid()
    keymap = lambda: desk.screen.core.GetKeyboardMapping(8, 248).reply().keysyms.list  # noqa: E731
    agent("type_text", pid=app.pid, text="世")
    assert 0x1004E16 in keymap()
    call = begin_slow_drag(agent, app)
    os.kill(daemon, signal.SIGKILL)
    os.kill(app.pid, signal.SIGCONT)
    text = call.result().content[0].text
    assert text.startswith("connection_lost") and "outcome is unknown" in text
    agent("status")
    app.expect(kind="release")
    assert sum(each["kind"] == "press" for each in app.events()) == 1
    assert 0x1004E16 not in keymap()
