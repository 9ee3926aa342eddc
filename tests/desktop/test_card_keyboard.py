"""The real card, answered with no pointer and through a screen reader's interface."""

import re
import subprocess
import time

import psutil
import pytest

from support.agent import Agent, RefusedError
from support.desk import APPS, App
from support.person import CARD
from support.waiting import until

TITLE = "Let an agent use this app?"
ESCAPE, TAB, RETURN, SHIFT, ALT, SPACE, DOWN, LETTER = 9, 23, 36, 50, 64, 65, 116, 38
READER = ["/usr/bin/python3", APPS / "screen_reader.py"]


class Asking:
    """An agent that waits for the card, and the person's ways to it."""

    def __init__(self, desk, agent, person, app):
        self.desk, self.agent, self.person, self.app = desk, agent, person, app
        desk.settings.write_text('mode = "ask"')
        self.call = agent.begin("press_key", pid=app.pid, key="a")
        person.wait_for(CARD)
        self.window = until(self.listed)

    def listed(self):
        """The card's window among those that a switcher and a taskbar show."""
        for each in self.person.numbers(self.person.root, "_NET_CLIENT_LIST"):
            if self.person.title_of(each) == f"{CARD}: {TITLE}":
                return each
        return None

    def arrived(self):
        until(lambda: self.person.focus() == self.window and not self.person.windows(CARD))

    def go(self):
        assert self.desk.run("focus", "--card").stdout == "The card has the keyboard.\n"
        self.arrived()

    def type_once_armed(self, *keys):
        self.person.wait_until_armed(self.person.shown(self.window))
        for key in keys:
            self.person.key(key)

    def answers(self):
        return [each["answer"] for each in self.desk.call("approvals")["approvals"]]

    def is_unanswered(self):
        return self.answers() == [] and not self.call.done() and self.listed() == self.window


@pytest.fixture
def app(start):
    return start("tk")


@pytest.fixture
def ask(app, witness, desk, agent, person):
    witness.take_over()
    return lambda: Asking(desk, agent, person, app)


@pytest.fixture
def reader(desk, tmp_path):
    log = tmp_path / "said.jsonl"
    reader = App(desk.spawn([*READER, log], tmp_path), 0, 0, log)
    until(reader.events, 40)
    return reader


def test_alt_tab_reaches_the_card_and_tab_and_space_answer_it(ask, witness, person, agent):
    witness.start_typing()
    asking = ask()
    person.wait_until_armed(person.wait_for(CARD))
    witness.stop_typing()
    until(lambda: witness.heard() == witness.sent)
    assert witness.settled_focus_losses() == 0
    # A minimised window comes last in the switcher.
    for key, down in [(ALT, True), (SHIFT, True), (TAB, None), (SHIFT, False), (ALT, False)]:
        person.key(key, down)
        time.sleep(0.1)
    asking.arrived()
    asking.type_once_armed(TAB, TAB, TAB, SPACE)
    agent.finish(asking.call)
    assert asking.answers() == ["session"] and asking.app.events()
    assert witness.disturbances() == []


def test_a_screen_reader_hears_the_question_reads_it_and_denies_it(reader, ask, app, witness, person, desk, agent):
    # The process that shows the first card has only just started.
    desk.run("daemon", "stop")
    desk.settings.write_text('mode = "ask"')
    with Agent({**desk.environment, "DESKHAND_SESSION": "earlier"}) as earlier:
        call = earlier.begin("press_key", pid=app.pid, key="a")
        said = until(lambda: reader.state().get("announced"), 40)
        assert said == f"Deskhand asks: {TITLE} For the keyboard, switch to it, or run: deskhand focus --card"
        reader.expect(notified=said)
        assert "focus" not in reader.state() and witness.settled_focus_losses() == 0
        person.answer("Allow for This Session")
        earlier.finish(call)

        asking = ask()
        warning = "Deny also cuts every other session off from this app for 10 minutes, even one that you allowed."
        assert person.read(warning) and person.read("earlier")
        asking.go()
        said = until(lambda: reader.state().get("focus"))
        for part in (TITLE, "App: tk_canvas", "(press_key)", "Others allowed: earlier.", warning, "Space gives it"):
            assert part in said
        asking.type_once_armed(TAB)
        reader.expect(focus="Deny", role="push button", description=warning)
        person.key(SPACE)
        with pytest.raises(RefusedError, match="approval_denied"):
            agent.finish(asking.call)
        assert earlier.refusal("press_key", pid=app.pid, key="a").code == "approval_denied"


def test_a_screen_readers_press_answers_only_once_the_person_is_at_the_card(ask, person, desk, agent):
    def press():
        subprocess.run([*READER, "--press", "Always Allow"], env=desk.environment, check=True)

    asking = ask()
    person.wait_until_armed(person.wait_for(CARD))
    press()
    asking.arrived()
    assert asking.is_unanswered()
    asking.type_once_armed()
    press()
    agent.finish(asking.call)
    assert asking.answers() == ["always"]


def test_keys_that_were_meant_for_another_window_never_answer(ask, witness, person, desk):
    def is_back():
        return until(lambda: person.focus() == witness.window and person.windows(CARD)) and asking.is_unanswered()

    asking = ask()
    person.wait_until_armed(person.wait_for(CARD))
    for key in (TAB, TAB, SPACE, RETURN, ESCAPE):
        person.key(key)
    assert is_back()
    asking.go()
    # After a pause: a pager's keys, a shell's completion, and then a word.
    asking.type_once_armed(SPACE, RETURN, DOWN, SPACE, TAB, RETURN, TAB, RETURN, LETTER, SPACE)
    assert is_back()
    asking.go()
    asking.type_once_armed(TAB, ESCAPE)
    assert is_back()
    # It forgets the button that was picked when the person switches away.
    asking.go()
    asking.type_once_armed(TAB)
    person.ask_manager(witness.window, "_NET_ACTIVE_WINDOW", 2)
    assert is_back()
    asking.go()
    asking.type_once_armed(SPACE)
    person.ask_manager(asking.window, "_NET_CLOSE_WINDOW")
    assert is_back()


@pytest.mark.full
def test_keys_that_go_on_while_a_command_moves_the_focus_never_answer(ask, person, desk):
    asking = ask()
    going, rounds = desk.begin("focus", "--card"), 40
    while rounds := rounds - (going.poll() is not None):
        for key in (TAB, SPACE):
            person.key(key)
            time.sleep(0.015)
    assert going.communicate()[0] == "The card has the keyboard.\n"
    assert person.focus() == asking.window and asking.is_unanswered()


def test_the_card_gets_no_focus_when_the_last_window_goes_and_is_on_every_workspace(ask, witness, person, desk):
    asking = ask()
    for each in (asking.app.window_id, witness.window):
        person.ask_manager(each, "WM_CHANGE_STATE", 3)
        until(lambda each=each: not person.is_viewable(each))
    assert person.focus() != asking.window and not person.is_viewable(asking.window)
    assert person.numbers(asking.window, "_NET_WM_DESKTOP") == [0xFFFFFFFF]


@pytest.mark.full
def test_agents_cannot_read_or_press_the_card_while_the_person_is_at_it(ask, app, person, desk, agent):
    desk.settings.write_text('mode = "ask"')
    with Agent({**desk.environment, "DESKHAND_SESSION": "allowed"}) as allowed:
        call = allowed.begin("press_key", pid=app.pid, key="a")
        person.answer("Allow for This Session")
        allowed.finish(call)
        asking = ask()
        asking.go()
        asking.type_once_armed(TAB, TAB)
        assert sorted(each["title"] or "" for each in desk.call("list_windows")["windows"]) == ["", ""]
        for tool, arguments in [
            ("get_window_state", {}),
            ("press_key", {"key": "space"}),
            ("click", {"selector": "button"}),
        ]:
            for target in ({"window_id": asking.window}, {"app": "deskhand-ui"}, {"app": TITLE}):
                assert allowed.refusal(tool, **target, **arguments).code in ("window_not_found", "app_not_found")
        for mode in ("background", "foreground"):
            before = len(app.events())
            allowed("press_key", pid=app.pid, key="space", delivery_mode=mode)
            until(lambda before=before: len(app.events()) > before)
        assert asking.answers() == ["session"] and not asking.call.done()


@pytest.mark.full
def test_the_tray_leads_to_the_card(app, person, desk, agent, tmp_path):
    desk.run("daemon", "stop")
    assert "No card is up" in desk.run("focus", "--card").stderr
    desk.spawn(["trayer", "--edge", "top", "--align", "left", "--widthtype", "request", "--height", "32"], tmp_path)
    until(lambda: person.core.GetSelectionOwner(person.atom("_NET_SYSTEM_TRAY_S0")).reply().owner)
    asking = Asking(desk, agent, person, app)
    person.open_tray_menu()
    for key in (DOWN, RETURN):
        person.key(key)
    asking.arrived()
    asking.type_once_armed(TAB, TAB, SPACE)
    agent.finish(asking.call)
    assert asking.answers() == ["once"]


@pytest.mark.full
def test_a_taskbar_leads_to_the_card(app, person, desk, agent, tmp_path):
    (layout := tmp_path / "tint2rc").write_text(
        "panel_items = T\npanel_size = 100% 30\npanel_position = top left horizontal\ntask_maximum_size = 200 30\n"
    )
    desk.spawn(["tint2", "-c", layout], tmp_path)
    until(lambda: person.windows("tint2"))
    asking = Asking(desk, agent, person, app)
    person.wait_until_armed(person.wait_for(CARD))
    person.click(300, 15)
    asking.arrived()
    asking.type_once_armed(TAB, TAB, SPACE)
    agent.finish(asking.call)


@pytest.fixture
def orca_log(desk, tmp_path):
    # Orca writes its log in blocks, except to a terminal.
    log, command = tmp_path / "orca.log", "exec orca --debug-file /dev/tty"
    terminal = desk.spawn(["script", "--quiet", "--flush", "--command", command, log], tmp_path)
    (orca,) = until(psutil.Process(terminal.pid).children)
    until(log.exists)
    yield log
    # It has a session of its own, and would outlive the terminal.
    orca.kill()
    terminal.wait(10)


@pytest.mark.full
def test_orca_announces_the_card_and_speaks_all_of_it(orca_log, ask, person, agent):
    def wait_for(speech):
        until(lambda: any(speech in each for each in re.findall("SPEECH OUTPUT.*", orca_log.read_text())), 40)

    wait_for("Screen reader on")
    asking = ask()
    wait_for(f"Deskhand asks: {TITLE}")
    asking.go()
    wait_for("App: tk_canvas")
    for name in ("Deny", "Allow Once"):
        asking.type_once_armed(TAB)
        wait_for(f"'{name} ")
    person.key(SPACE)
    agent.finish(asking.call)
