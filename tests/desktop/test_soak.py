"""Hundreds of the moments at which the person could lose a key, on a machine that is overloaded."""

import random
import re
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from support.agent import Agent, RefusedError
from support.desk import APPS
from support.trouble import is_anything_down, key_delay, struck
from support.waiting import until

pytestmark = [pytest.mark.full, pytest.mark.timeout(3000)]
TOOLKITS = ("gtk3", "gtk4", "qt")
LAUNCHED = ("Mousepad", "gnome-calculator", "org.kde.kcalc")


def patiently(agent, tool, **arguments):
    """Under this load an app may be silent for longer than Deskhand waits."""
    for _ in range(5):
        try:
            return agent(tool, **arguments)
        except RefusedError as error:
            if error.code not in ("app_not_responding", "element_not_found"):
                raise
            if error.dispatched:
                return None
    raise AssertionError(f"{tool} {arguments} was refused five times")


def open_and_close(agent, pid, opener, closer):
    def has_another():
        return len(agent("list_windows", pid=pid).text.splitlines()) > 1

    patiently(agent, "click", pid=pid, selector=opener)
    until(has_another, 30)
    closer()
    until(lambda: not has_another(), 30)


@contextmanager
def overloaded(desk, start, tmp_path):
    """Another agent reads a huge list over and over, and two processes spin."""
    huge, stopping, reads = start(["/usr/bin/python3", APPS / "gtk_long_list.py"], ready="table"), threading.Event(), []

    def read_on():
        with Agent(desk.environment) as reader:
            while not stopping.is_set():
                with suppress(RefusedError):
                    reads.append(len(reader("get_window_state", pid=huge.pid, offscreen=True, max_chars=10**6).text))

    for _ in range(2):
        desk.spawn([sys.executable, "-c", "while True: pass"], tmp_path)
    (thread := threading.Thread(target=read_on)).start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
    assert max(reads) > 100_000


def test_500_dialogs_menus_and_launches_cost_no_key(start, witness, agent, desk, tmp_path):
    apps, chance = {each: start(each, ready="button") for each in TOOLKITS}, random.Random(15)

    def dialog(pid):
        open_and_close(agent, pid, '"Ask"', lambda: patiently(agent, "click", pid=pid, selector='"OK"'))

    def menu(pid):
        open_and_close(agent, pid, "combobox", lambda: patiently(agent, "press_key", pid=pid, key="Escape"))

    def launch(_):
        window = int(re.search(r"window_id=(\d+)", agent("launch_app", app=chance.choice(LAUNCHED)).text)[1])
        witness.ask_manager(window, "_NET_CLOSE_WINDOW")
        until(lambda: window not in witness.stack(), 30)

    with overloaded(desk, start, tmp_path):
        witness.take_over()
        # With the time that sending takes under this load, that is 100 a second.
        witness.start_typing(interval=0.007)
        began = time.monotonic()
        for number, step in enumerate(chance.choices([dialog, menu, launch], [11, 8, 1], k=500)):
            toolkit = chance.choice(TOOLKITS)
            step(apps[toolkit].pid)
            heard = witness.heard()
            assert heard == witness.sent[: len(heard)], f"in step {number}, a {step.__name__} of {toolkit}"
        print(f"{len(witness.sent)} keys in {time.monotonic() - began:.0f} s")
        until(lambda: witness.disturbances() == [], 10)
    assert {value for app in apps.values() for each in app.events() for value in each.values()} == {""}


def test_nothing_stays_held_when_the_daemon_is_struck_at_200_moments(start, witness, agent, desk):
    apps, chance = {each: start(each, ready="button") for each in TOOLKITS}, random.Random(15)
    path = {"from_x": 200, "from_y": 350, "to_x": 300, "to_y": 375, "duration_s": 0.4}
    front = {"delivery_mode": "foreground"}
    actions = [
        ("type_text", {"selector": 'textbox "Name"', "text": "z" * 300}),
        ("click", {"selector": '"Ask"'}),
        ("click", {"selector": "combobox"}),
        ("press_key", {"key": "shift+Left", "hold_s": 0.4}),
        ("drag", path),
        ("get_window_state", {}),
        ("drag", {**path, **front, "modifiers": ["shift"]}),
        ("press_key", {"key": "shift+Left", "hold_s": 0.4, **front}),
    ]
    desk.settings.write_text("cursor = false")
    witness.take_over()
    for moment in range(200):
        (tool, arguments), toolkit = chance.choice(actions), chance.choice(TOOLKITS)
        pid, how, what = apps[toolkit].pid, chance.choice(["stop", "stop", "kill"]), f"{moment}: {tool} in {toolkit}"
        agent("get_window_state", pid=pid)
        agent("hover", pid=pid, x=5, y=5, observe=False)
        daemon, is_front = desk.daemon_pid(), "delivery_mode" in arguments
        call = agent.begin(tool, pid=pid, **arguments)
        if is_front:
            until(lambda: witness.focus() != witness.window or call.done())  # noqa: B023
        else:
            witness.start_typing()
        time.sleep(chance.uniform(0, 0.4) ** 2 * 2.5)
        with struck(daemon, how):
            witness.stop_typing()
            if not is_front or moment % 2:
                assert key_delay(witness) < float("inf"), what
            until(lambda: not is_anything_down(desk.screen) and witness.stack()[-1] == witness.window, 3)
            assert witness.disturbances() == [], what
        try:
            agent.finish(call)
        except RefusedError as error:
            # Such a call sends nothing, and so would prove nothing.
            assert error.code != "invalid_arguments", what
        for _ in range(3):
            listed = agent("list_windows", pid=pid).text
            if "popup" in listed or "dialog" in listed:
                agent("press_key", pid=pid, key="Escape")
        assert witness.disturbances() == [], what
