"""Each limit that needs no window, tried at the figure in docs/limits.md and just past it."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager, nullcontext
from unittest import mock

import pytest

from deskhand.client import blocking, screenshots
from deskhand.daemon.server import Server
from deskhand.model import limits, wire
from deskhand.model.apps import App
from deskhand.model.errors import DeskhandError
from deskhand.phone import connection, pairing
from deskhand.phone.addresses import Account
from deskhand.phone.pins import Phone, Pins
from deskhand.recording.encoder import video_size
from deskhand.tools import parsing
from deskhand.tools.catalogue import TOOLS
from deskhand.trust.grants import Caller, Grants, Subject
from deskhand.trust.journal import Journal, TraceScreenshot
from deskhand.trust.questions import Questions, Wanted
from support import windowless
from support.limits_page import stated

pytestmark = pytest.mark.usefixtures("home")

# Each constant's row on the page, and its place among that row's numbers.
ROWS = {
    "REQUEST_BYTES": ("A request", 0),
    "TYPED_CHARS": ("Typed or selected text", 0),
    "VALUE_CHARS": ("A value", 0),
    "NAME_CHARS": ("A name", 0),
    "BATCH_STEPS": ("Steps in a batch", 0),
    "WAIT_SECONDS": ("A wait", 0),
    "HOLD_SECONDS": ("Holding", 0),
    "KEY_REPEATS": ("`repeat`", 0),
    "DRAG_POINTS": ("Points in `via`", 0),
    "WHEEL_NOTCHES": ("`notches`", 0),
    "RANGE_CELLS": ("Cells of a range", 0),
    "DEFAULT_REPLY_CHARS": ("`max_chars`", 0),
    "REPLY_CHARS": ("`max_chars`", 1),
    "CALLS_PER_CONNECTION": ("Calls running", 0),
    "SESSIONS": ("Sessions", 0),
    "OPEN_QUESTIONS": ("Open questions", 0),
    "CAPTURES": ("Captures at once", 0),
    "CAPTURE_SECONDS": ("A capture", 3),
    "PAGE_SILENCE_SECONDS": ("A [page]", 0),
    "PAGE_LOAD_SECONDS": ("A page's load", 0),
    "SCRIPT_SECONDS": ("A script", 0),
    "PAGE_ENTRIES": ("Console messages", 0),
    "PAGE_ENTRY_CHARS": ("Console messages", 1),
    "TREE_NODES": ("Elements read", 0),
    "TREE_DEPTH": ("Elements read", 1),
    "TREE_TRUSTED_SECONDS": ("A kept tree", 0),
    "LISTENING_SECONDS": ("Listening to an app", 0),
    "SHOWN_VALUE_CHARS": ("A value in the tree", 0),
    "SCREENSHOT_EDGE": ("A screenshot's long edge", 0),
    "MCP_SCREENSHOT_PIXELS": ("A screenshot's area", 0),
    "SCREENSHOT_AGE_SECONDS": ("A screenshot's use", 0),
    "SCREENSHOT_FILES": ("Screenshots kept", 0),
    "TOKENS_PER_SESSION": ("Tokens per session", 0),
    "WINDOWS_REMEMBERED": ("Windows whose tree", 0),
    "SESSION_IDLE_SECONDS": ("Idle time", 0),
    "QUESTION_SECONDS": ("An open question", 0),
    "DENIAL_SECONDS": ("An open question", 0),
    "RECENT_SECONDS": ("An ended session", 0),
    "CAPTURE_EDGE": ("A recording's long edge", 0),
    "JOURNAL_CALLS": ("The journal", 0),
    "JOURNAL_CHARS": ("The journal", 1),
    "JOURNAL_PICTURES": ("The journal", 2),
    "FOUND_ELEMENTS": ("Elements that `find`", 0),
    "PROGRAM_OUTPUT_BYTES": ("A [started program]", 0),
    "PROGRAM_LAST_LINES": ("A [started program]", 1),
    "PROGRAMS_KEPT": ("Started programs", 0),
    "START_SECONDS": ("Default waits", 0),
    "EXPECT_SECONDS": ("Default waits", 1),
    "DEBUG_LOG_BYTES": ("The debug log", 0),
    "OCR_SECONDS": ("Reading text from one picture", 0),
    "OCR_IDLE_SECONDS": ("The process that reads pictures, when idle", 0),
    "APP_SILENCE_SECONDS": ("Silence before", 0),
    "SLOW_KEY_SECONDS": ("More for each further key", 0),
}
APP, ACCOUNT = App("Editor", "editor", "/usr/bin/editor"), Account("https://hub.example", "desk", "password")
ME, OTHER = Caller("1", "me", 0), Caller("2", "other", 0)


def figure(constant):
    row, place = ROWS[constant]
    return stated(row)[place]


def letters(count):
    return "x" * count


@pytest.fixture
def skip_ahead(monkeypatch):
    """Moves both clocks on by some seconds."""
    ahead = []
    for name in ("time", "monotonic"):
        monkeypatch.setattr(time, name, lambda real=getattr(time, name): real() + sum(ahead))  # noqa: B008
    return ahead.append


@pytest.fixture
def error_of():
    """Makes a call, and returns its error, or None."""
    dispatcher = windowless.dispatcher()

    def error_of(tool, arguments=None, session="cli"):
        request = {"tool": tool, "arguments": arguments, "session": session}
        return asyncio.run(dispatcher.answer(request, windowless.PEER)).get("error")

    return error_of


def test_each_constant_is_the_figure_in_its_own_row():
    assert {name: value for name, value in vars(limits).items() if name.isupper()} == {
        name: figure(name) for name in ROWS
    }


@pytest.mark.parametrize(
    ("tool", "others", "argument", "constant"),
    [
        ("type_text", {}, "text", "TYPED_CHARS"),
        ("select_text", {"selector": "textbox"}, "text", "TYPED_CHARS"),
        ("select_text", {"selector": "textbox", "text": "x"}, "prefix", "TYPED_CHARS"),
        ("set_value", {"selector": "textbox"}, "value", "VALUE_CHARS"),
        ("get_window_state", {}, "query", "NAME_CHARS"),
        ("get_window_state", {}, "screenshot_path", "NAME_CHARS"),
        ("invoke_menu", {}, "path", "NAME_CHARS"),
        ("click", {}, "selector", "NAME_CHARS"),
    ],
)
def test_the_length_of_a_text(tool, others, argument, constant, error_of):
    def error_with(length):
        text = f'"{letters(length - 2)}"' if argument == "selector" else letters(length)
        return error_of(tool, {"window_id": 1, **others, argument: text})

    most = figure(constant)
    # It got as far as looking for the window.
    assert error_with(most)["code"] == "window_not_found"
    started, error = time.monotonic(), error_with(most + 1)
    assert time.monotonic() - started < 2 and (error["code"], error["dispatched"]) == ("too_large", False)
    assert error["message"] == f"{tool}: {argument} has {most + 1:,} characters, and the limit is {most:,}."


def test_the_length_of_a_path_in_a_list():
    most = figure("NAME_CHARS")
    parsing.parse(TOOLS["launch_app"], {"app": "a", "open": [letters(most)]})
    with pytest.raises(DeskhandError, match=f"too_large: .* an item of open .* {most:,}"):
        parsing.parse(TOOLS["launch_app"], {"app": "a", "open": ["short", letters(most + 1)]})


@pytest.mark.parametrize(
    ("tool", "others", "argument", "edge", "step"),
    [
        ("wait_for", {"text": "x"}, "timeout_s", figure("WAIT_SECONDS"), 1),
        ("get_window_state", {}, "max_chars", figure("REPLY_CHARS"), 1),
        ("read_text", {}, "max_chars", figure("REPLY_CHARS"), 1),
        ("capture", {"action": "start"}, "fps", stated("A capture")[0], -1),
        ("capture", {"action": "start"}, "fps", stated("A capture")[1], 1),
        ("capture", {"action": "start"}, "max_duration_s", stated("A capture")[2], -1),
        ("capture", {"action": "start"}, "max_duration_s", figure("CAPTURE_SECONDS"), 1),
    ],
)
def test_the_range_of_a_number(tool, others, argument, edge, step, error_of):
    assert error_of(tool, {"window_id": 1, **others, argument: edge})["code"] == "window_not_found"
    error = error_of(tool, {"window_id": 1, **others, argument: edge + step})
    assert error["code"] == "invalid_arguments" and argument in error["message"] and f"= {edge}" in error["message"]


@pytest.mark.parametrize("tool", ["get_window_state", "read_text"])
def test_the_default_size_of_a_reply(tool):
    assert parsing.parse(TOOLS[tool], {"app": "a"}).max_chars == figure("DEFAULT_REPLY_CHARS")


def test_steps_in_a_batch(error_of):
    most, step = figure("BATCH_STEPS"), {"tool": "list_apps"}
    error = error_of("perform_actions", {"actions": [step] * (most + 1)})
    assert error["code"] == "too_large" and f"the limit is {most}" in error["message"]
    assert error_of("perform_actions", {"actions": [step] * most}) is None
    assert sum(each.tool == "list_apps" for each in Journal().entries()) == most


@asynccontextmanager
async def connected(home):
    """A greeted connection to a server: its writer, and a function that reads one reply."""
    server = Server(home / "socket", windowless.dispatcher(), lambda: 60)
    await server.listen()
    reader, writer = await asyncio.open_unix_connection(home / "socket")

    async def reply():
        async with asyncio.timeout(5):
            return wire.decode(await reader.readexactly(wire.body_size(await reader.readexactly(wire.HEADER_BYTES))))

    writer.write(wire.encode({"wire": wire.WIRE_VERSION}))
    await reply()
    yield writer, reply
    writer.close()
    server.stop()


def test_the_size_of_a_request(home):
    most, request = figure("REQUEST_BYTES"), {"id": 1, "tool": "list_apps", "padding": ""}
    room = most + wire.HEADER_BYTES - len(wire.encode(request))

    async def send_both():
        async with connected(home) as (writer, reply):
            writer.write(wire.encode_request({**request, "padding": letters(room)}))
            accepted = await reply()
            # The header alone is enough to refuse it.
            writer.write((most + 1).to_bytes(wire.HEADER_BYTES))
            return accepted, (await reply())["error"]

    accepted, error = asyncio.run(send_both())
    assert "result" in accepted and error["code"] == "too_large" and f"{most:,} bytes" in error["message"]
    with pytest.raises(DeskhandError, match="too_large"):
        wire.encode_request({**request, "padding": letters(room + 1)})


def test_calls_running_on_one_connection(home, monkeypatch):
    most, released = figure("CALLS_PER_CONNECTION"), asyncio.Event()

    async def held(engine, arguments):
        await released.wait()

    async def send_all():
        async with connected(home) as (writer, reply):
            writer.writelines(wire.encode({"id": number, "tool": "held"}) for number in range(most + 1))
            refused = await reply()
            released.set()
            return refused, [await reply() for _ in range(most)]

    windowless.add_tool(monkeypatch, held)
    refused, others = asyncio.run(send_all())
    assert (refused["id"], refused["error"]["code"]) == (most, "too_large") and all("result" in each for each in others)
    assert f"{most} calls" in refused["error"]["message"]


def test_sessions_and_their_idle_time(skip_ahead):
    most, dispatcher = figure("SESSIONS"), windowless.dispatcher()

    def sessions_with(name):
        return asyncio.run(dispatcher.answer({"tool": "status", "session": name}, windowless.PEER))["result"][
            "sessions"
        ]

    assert [sessions_with(f"s{number}") for number in range(most + 1)] == [*range(1, most + 1), most]
    skip_ahead(figure("SESSION_IDLE_SECONDS") - 30)
    assert sessions_with("one more") == most
    skip_ahead(31)
    assert sessions_with("one more") == 1


def test_the_time_for_one_call(skip_ahead, error_of, monkeypatch):
    usual, typing, waiting, batch, browser = stated("One call")
    longer = {
        **dict.fromkeys(("type_text", "press_key", "set_value"), typing),
        "wait_for": waiting,
        "perform_actions": batch,
        "browser": browser,
    }
    assert {name: tool.deadline_s for name, tool in TOOLS.items()} == dict.fromkeys(TOOLS, usual) | longer
    durations = [usual - 5, usual + 1]

    async def slow(engine, arguments):
        skip_ahead(durations.pop(0))
        await asyncio.sleep(0.05)

    windowless.add_tool(monkeypatch, slow, usual)
    assert error_of("slow") is None
    error = error_of("slow")
    assert (error["code"], error["message"]) == ("timeout", f"slow took over {usual} s.")


def test_open_questions_and_how_long_they_stay(skip_ahead):
    most = figure("OPEN_QUESTIONS")
    questions = Questions(Grants(), mock.Mock(ask=lambda _: asyncio.Event().wait()), [], None, None)

    async def ask(number):
        with pytest.raises(DeskhandError) as raised:
            await questions.settle(Caller(str(number), "s", 0), Wanted("app", APP, lambda: True), "Read", False, 0)
        return raised.value

    async def open_after(seconds):
        skip_ahead(seconds)
        await asyncio.sleep(0.5)
        return len(questions)

    async def ask_all():
        assert {(await ask(number)).code for number in range(most)} == {"approval_timeout"}
        error = await ask(most)
        assert error.code == "too_large" and f"{most} questions" in error.message
        assert [await open_after(figure("QUESTION_SECONDS") - 10), await open_after(11)] == [most, 0]

    asyncio.run(ask_all())


@pytest.mark.parametrize(
    ("answer", "asker", "constant"), [("once", ME, "QUESTION_SECONDS"), ("deny", OTHER, "DENIAL_SECONDS")]
)
def test_how_long_an_answer_holds(answer, asker, constant, skip_ahead):
    grants, subject = Grants(), Subject.of("app", APP)
    grants.record(ME, "app", APP, answer)
    skip_ahead(figure(constant) - 5)
    assert grants.standing(asker, subject, "reads") == answer
    skip_ahead(6)
    assert grants.standing(asker, subject, "reads") is None


def test_paired_phones():
    (most,), pins = stated("Paired phones"), Pins()
    for number in range(most):
        pins.add(ACCOUNT, Phone(str(number), str(number), b"", 0))
    with pytest.raises(DeskhandError, match=f"too_large: {most} phones"):
        pins.add(ACCOUNT, Phone("last", "last", b"", 0))
    assert len(pins.load().phones) == most


def test_how_long_a_pairing_code_lasts(skip_ahead, monkeypatch):
    (seconds,) = stated("A pairing code")
    silences = [seconds - 5, 6]

    async def hear(_):
        skip_ahead(silences.pop(0))

    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(mock.Mock(hear=hear)))
    with pytest.raises(DeskhandError, match=f"timeout: .* {seconds // 60} minutes"):
        pairing.pair(ACCOUNT, Pins(), show_link=lambda _: None, approve=lambda _: None)
    assert silences == []


def test_the_time_to_log_in_to_another_machine(home, monkeypatch):
    (seconds,), timer = stated("Logging in"), threading.Timer
    (silent := home / "ssh").write_text('#!/bin/sh\n[ "$1" = -G ] || exec /bin/sleep 30\n')
    silent.chmod(0o700)
    monkeypatch.setenv("PATH", str(home))
    with mock.patch.object(threading, "Timer", side_effect=lambda _, then: timer(0.1, then)) as hurried:
        error = blocking.call("status", {}, host="silent.invalid")["error"]
    assert hurried.call_args.args[0] == seconds and f"did not answer in {seconds} s" in error["message"]


def test_screenshots_kept_in_the_private_folder(home):
    most = figure("SCREENSHOT_FILES")
    shots = [{"mime_type": "image/png", "data": ""} for _ in range(most + 1)]
    for each in shots:
        screenshots.save(each, None)
    assert sorted(map(str, home.glob("run/screenshots/*"))) == [each["path"] for each in shots[1:]]


def test_a_recordings_long_edge():
    most = figure("CAPTURE_EDGE")
    assert [video_size((width, 2)) for width in (most - 2, most, most + 2)] == [(most - 2, 2), (most, 2), (most, 2)]


def test_calls_in_the_journal():
    most, journal, counts = figure("JOURNAL_CALLS"), Journal(), []
    for number in range(1, most + 2):
        journal.begin(None, "s", "i", False, "status", {})
        if number >= most - 1:
            counts.append(len(journal.entries(most=2 * most)))
    # The oldest go a few at a time.
    assert 0.98 * most <= min(counts) and most - 1 <= max(counts) <= most


def test_characters_in_the_journal():
    most, journal = figure("JOURNAL_CHARS"), Journal()
    for length in (most, most + 1):
        journal.end(journal.begin(None, "s", "i", False, "t", letters(length - 2)), None, "", "ok", 0, letters(length))
    whole, cut = journal.entries()
    assert (whole.arguments, whole.result) == (f'"{letters(most - 2)}"', letters(most))
    assert (cut.arguments, cut.result) == (f'"{letters(most - 1)}…', f"{letters(most)}…")


def test_screenshots_in_the_journal():
    most, journal = figure("JOURNAL_PICTURES"), Journal()
    for number in range(most + 1):
        journal.keep_picture(number, TraceScreenshot(b"jpeg", None))
    assert [number for number in range(most + 1) if not journal.picture(number)] == [0]
