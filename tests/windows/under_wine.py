"""The installed product on a real Python for Windows. Only `scripts/test-wine` runs this file."""

import asyncio
import ctypes
import json
import os
import subprocess
import sys
import time
import winreg
from contextlib import closing, contextmanager
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
import win32api
import win32con
import win32file
import win32gui
import win32job
import win32security

from deskhand.client import logon_task
from deskhand.daemon.backends.windows import open_backend
from deskhand.model.geometry import Point
from deskhand.model.gestures import Click, Drag, Route
from deskhand.platforms.windows import controls, menus, texts
from deskhand.platforms.windows.automation import Node
from deskhand.platforms.windows.disabling import Disabler
from deskhand.terminal import programs
from deskhand.trust import policy
from deskhand.win32 import security
from deskhand.win32.uia import Property
from support.agent import DESKHAND, Agent
from support.batch_files import CONFIG, npm_shim
from support.notepads import WITH_OTHER_RIGHTS, Cover, Notepad, end, pid_of, stack, text_of, titled
from support.waiting import until

TEXT = "Grüße, 世界 🙂\nA second\tline"
AS_NOTEPAD_HAS_IT = TEXT.replace("\n", "\r\n")

# It reads its command line by the older rules, as Bun does, in which Claude Code is built.
ECHO = (
    "import ctypes as c, json; c.windll.kernel32.GetCommandLineW.restype = c.c_wchar_p; n = c.c_int(); "
    "split = c.windll.shell32.CommandLineToArgvW; split.restype = c.POINTER(c.c_wchar_p); "
    "print(json.dumps(split(c.windll.kernel32.GetCommandLineW(), c.byref(n))[2 : n.value]))"
)
DISABLE = (
    "import os, sys; from deskhand.platforms.windows.disabling import Disabler; disabler = Disabler(); "
    "sys.stdin.readline(); held = disabler.disabled(int(sys.argv[1])); held.__enter__(); "
    "print(os.getpid(), flush=True); sys.stdin.read()"
)


def run(*arguments, stdin="", launcher=()):
    command = [*launcher, DESKHAND, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=120)


def call(tool, /, **arguments):
    return json.loads(run("call", tool, "-", stdin=json.dumps(arguments)).stdout)


def described(backend, handle):
    return next(each for each in backend.windows.all() if each.id == handle)


@contextmanager
def own_window(name, handlers, menu=0):
    kind = win32gui.WNDCLASS()
    kind.lpszClassName, kind.lpfnWndProc = name, handlers
    style = win32con.WS_POPUP | win32con.WS_VISIBLE
    handle = win32gui.CreateWindow(win32gui.RegisterClass(kind), name, style, 50, 60, 301, 200, 0, menu, 0, None)
    try:
        yield handle
    finally:
        win32gui.DestroyWindow(handle)


@contextmanager
def job_like_codexs(*arguments):
    """Runs deskhand.exe in a job that nothing may leave, and gives its reply. The job is ended afterwards."""
    job = win32job.CreateJobObject(None, "")
    command = [DESKHAND, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=4) as caller:
        win32job.AssignProcessToJobObject(job, int(caller._handle))
        psutil.Process(caller.pid).resume()
        try:
            yield json.loads(caller.communicate(timeout=120)[0])
        finally:
            win32job.TerminateJobObject(job, 1)


def click(x, y):
    win32api.SetCursorPos((x, y))
    for flag in (win32con.MOUSEEVENTF_LEFTDOWN, win32con.MOUSEEVENTF_LEFTUP):
        win32api.mouse_event(flag, 0, 0)


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Zoë's home")
    os.environ["DESKHAND_HOME"] = str(folder)
    yield folder
    run("daemon", "stop")


@pytest.fixture(autouse=True)
def _clean_home(home):
    yield
    (home / "settings.toml").unlink(missing_ok=True)
    for log in home.glob("run/*.log"):
        assert "Traceback" not in log.read_text("utf-8")


@pytest.fixture(scope="session")
def agent(home):
    with Agent(dict(os.environ)) as agent:
        yield agent


@pytest.fixture(scope="session")
def backend():
    """For what the tools reach only through a tree or a screenshot, neither of which Wine gives."""
    return open_backend("main", None, print)


@pytest.fixture
def notepad(tmp_path):
    notepad = Notepad(tmp_path / "letter é.txt")
    yield notepad
    notepad.close()


@pytest.fixture
def cover(notepad, tmp_path):
    cover = Cover(tmp_path / "diary.txt")
    yield cover
    try:
        cover.expect_no_disturbance()
    finally:
        cover.close()


@pytest.fixture
def _winemine():
    key = r"Software\Microsoft\Windows\CurrentVersion\App Paths\winemine.exe"
    winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, r"C:\windows\system32\winemine.exe")
    run("daemon", "stop")


def test_the_daemon_starts_by_itself_serves_later_calls_and_stops():
    run("daemon", "stop")
    status = call("status")
    assert status["backend"] == "windows+uia"
    assert f"pid {status['daemon_pid']}" in run("status").stdout
    assert run("daemon", "stop").stdout == f"Stopped the daemon (pid {status['daemon_pid']}).\n"
    assert run("daemon", "stop").stdout == "No daemon was running.\n"


def test_status_says_that_no_real_hardware_was_tried():
    assert "not yet run on real hardware. Checked instead: " in run("status").stdout


def test_windows_are_listed_front_most_first(notepad, cover):
    first, second = call("list_windows", app="notepad")["windows"]
    assert (first["window_id"], first["pid"], first["active"]) == (cover.id, cover.pid, True)
    assert (second["window_id"], second["pid"], second["title"]) == (notepad.id, notepad.pid, "letter é.txt - Notepad")
    x, y, width, height = second["bounds"].values()
    assert (x, y, x + width, y + height) == win32gui.GetWindowRect(notepad.id)
    assert '"letter é.txt - Notepad"' in run("windows").stdout


def test_the_cli_types_into_a_covered_notepad_while_the_person_types(notepad, cover):
    with cover.typing():
        done = run("type", "--window-id", notepad.id, TEXT)
    assert done.returncode == 0, done
    assert notepad.text() == AS_NOTEPAD_HAS_IT


def test_an_mcp_client_types_into_a_covered_notepad_and_saves(agent, notepad, cover):
    assert f"window_id={notepad.id}" in agent("list_windows").text
    with cover.typing():
        agent("type_text", window_id=notepad.id, text=TEXT)
        agent("press_key", window_id=notepad.id, key="ctrl+s")
    assert until(notepad.saved) == AS_NOTEPAD_HAS_IT


def test_a_piped_script_types_into_a_covered_notepad(notepad, cover):
    done = run(stdin=f"type_text(window_id={notepad.id}, text={TEXT!r})")
    assert done.returncode == 0, done
    assert notepad.text() == AS_NOTEPAD_HAS_IT


def test_the_pipe_admits_its_owner_alone(home):
    call("status")
    name = (home / "run/daemon-main.sock").read_text()
    with closing(win32file.CreateFile(name, win32con.READ_CONTROL, 0, None, win32con.OPEN_EXISTING, 0, None)) as pipe:
        rules = win32security.GetKernelObjectSecurity(pipe, win32security.DACL_SECURITY_INFORMATION)
    entries = rules.GetSecurityDescriptorDacl()
    [((kind, _), _, user)] = map(entries.GetAce, range(entries.GetAceCount()))
    assert kind == win32security.ACCESS_ALLOWED_ACE_TYPE
    assert user == win32security.LookupAccountName(None, win32api.GetUserName())[0]


def test_a_killed_daemon_is_replaced():
    first = call("status")["daemon_pid"]
    end(first)
    assert call("status")["daemon_pid"] != first


def test_keys_edit_the_text_of_a_covered_notepad(agent, notepad, cover):
    agent("type_text", window_id=notepad.id, text="one two", observe=False)
    with cover.typing():
        for key in ("BackSpace", "Home", "Delete", "shift+Right", "shift+Right"):
            agent("press_key", window_id=notepad.id, key=key, observe=False)
        agent("type_text", window_id=notepad.id, text="1", observe=False)
    assert notepad.text() == "1 tw"


def test_a_dialog_is_reported_kept_behind_and_filled_in(agent, notepad, cover):
    agent("type_text", window_id=notepad.id, text="Dear Ann", observe=False)
    agent("press_key", window_id=notepad.id, key="Home", observe=False)
    assert 'opened: dialog "Find"' in agent("press_key", window_id=notepad.id, key="ctrl+f").text
    until(cover.is_in_front)
    agent("type_text", window_id=titled("Find"), text="Ann\n")
    assert until(notepad.selection) == "Ann"


def test_foreground_keys_arrive_and_the_focus_is_given_back(agent, notepad, cover):
    agent("type_text", window_id=notepad.id, text=TEXT, delivery_mode="foreground")
    assert notepad.text() == AS_NOTEPAD_HAS_IT


def test_foreground_keys_stop_when_the_person_types(agent, notepad, cover):
    call = agent.begin("type_text", window_id=notepad.id, text="ab\n" * 1000, delivery_mode="foreground")
    until(notepad.text, 30)
    win32api.keybd_event(ord("Q"), 0, 0, 0)
    # As long as a finger stays down.
    time.sleep(0.08)
    win32api.keybd_event(ord("Q"), 0, win32con.KEYEVENTF_KEYUP, 0)
    assert call.result().content[0].text.startswith("person_active")
    assert notepad.text().count("a") < 1000


@pytest.mark.parametrize("route", [Route.EVENTS, Route.FOREGROUND])
def test_the_pointer_selects_text(backend, notepad, cover, route):
    notepad.put("one two three")
    window = described(backend, notepad.id)

    async def point(gesture):
        # An editor that is clicked takes the focus, which the guard then gives back.
        with backend.guard.watching(lambda pid: pid == notepad.pid, window):
            async with backend.driver(window).input.attention(window, route):
                backend.driver(window).input.check_reach(window, route, gesture.at)
                await backend.driver(window).input.pointer(window, route, gesture)
        await asyncio.sleep(2.5)

    asyncio.run(point(Drag(Point(*notepad.place_of(8)), Point(*notepad.place_of(11)))))
    assert until(notepad.selection) == "thr"
    asyncio.run(point(Click(Point(*notepad.place_of(5)), count=2)))
    until(lambda: notepad.selection().strip() == "two")


def test_a_classic_menu_is_read_and_chosen_without_opening_it():
    """Wine reads only the menus of the caller's own process."""
    bar, menu, chosen = win32gui.CreateMenu(), win32gui.CreatePopupMenu(), []
    win32gui.AppendMenu(bar, win32con.MF_POPUP, menu, "&Edit")
    win32gui.AppendMenu(menu, win32con.MF_STRING, 7, "Cu&t\tCtrl+X")
    win32gui.AppendMenu(menu, win32con.MF_SEPARATOR, 0, "")
    win32gui.AppendMenu(menu, win32con.MF_CHECKED, 8, "&Wrap && fill")
    handlers = {
        win32con.WM_INITMENUPOPUP: lambda *_: win32gui.EnableMenuItem(menu, 7, win32con.MF_GRAYED),
        win32con.WM_COMMAND: lambda handle, message, command, _: chosen.append(command),
    }
    with own_window("Menus", handlers, bar) as handle:
        cut, wrap = menus.entries(handle, menus.in_bar(handle, "Edit"))
        menus.choose(handle, wrap.handle)
        win32gui.PumpWaitingMessages()
    assert (cut.name, cut.states, wrap.name, wrap.states) == ("Cut", {"disabled"}, "Wrap & fill", {"checked"})
    assert chosen == [8]


def test_a_classic_editor_hears_of_text_that_is_set_or_inserted(notepad, cover):
    notepad.put("old")
    editor = Node(None, {Property.NativeWindowHandle: notepad.editor})
    assert texts.replace(editor, TEXT) and texts.insert(editor, "!")
    assert win32gui.SendMessage(notepad.editor, win32con.EM_GETMODIFY, 0, 0)
    assert notepad.text() == AS_NOTEPAD_HAS_IT + "!"


def test_a_covered_window_is_moved_resized_and_closed(agent, notepad, cover):
    agent("manage_window", window_id=notepad.id, action="move", x=120, y=90)
    agent("manage_window", window_id=notepad.id, action="resize", width=500, height=300)
    assert win32gui.GetWindowRect(notepad.id) == (120, 90, 620, 390)
    agent("manage_window", window_id=notepad.id, action="close")
    until(lambda: not win32gui.IsWindow(notepad.id))


def test_a_registered_program_is_launched_behind_the_person(agent, _winemine, cover):
    reply = agent("launch_app", app="winemine")
    game = titled("WineMine")
    try:
        assert f"window_id={game}" in reply.text
        until(cover.is_in_front)
    finally:
        end(pid_of(game))


def test_a_black_picture_is_not_passed_off_as_a_screenshot(agent, notepad):
    """Wine's PrintWindow reports success for another process's window, and draws nothing."""
    reply = agent("get_window_state", window_id=notepad.id)
    assert reply.image is None and "only a black picture" in reply.text
    assert "UI Automation did not start (error 0x80040154)" in reply.text


def test_a_window_that_does_draw_is_captured_upright_and_in_its_colours(backend):
    """Wine prints only a window of the caller's own process."""

    def draw(handle, message, canvas, _):
        for colour, box in (((255, 128, 0), (0, 0, 301, 200)), ((0, 0, 255), (0, 0, 40, 20))):
            win32gui.FillRect(canvas, box, win32gui.CreateSolidBrush(win32api.RGB(*colour)))
        return 0

    async def grab():
        window = described(backend, handle)
        grabbing = asyncio.ensure_future(backend.driver(window).capture.grab(window))
        while not grabbing.done():
            win32gui.PumpWaitingMessages()
            await asyncio.sleep(0.01)
        return grabbing.result()

    with own_window("Pad", {win32con.WM_PRINT: draw}) as handle:
        picture = asyncio.run(grab())
    assert picture.size == (301, 200)
    assert [picture.getpixel(each) for each in ((39, 19), (40, 20), (300, 199))] == [(0, 0, 255), *[(255, 128, 0)] * 2]


def test_a_hung_app_is_reported_and_the_daemon_goes_on(agent, notepad):
    process = psutil.Process(notepad.pid)
    process.suspend()
    try:
        assert agent.refusal("type_text", window_id=notepad.id, text="lost").code == "app_not_responding"
    finally:
        process.resume()
    agent("type_text", window_id=notepad.id, text="kept", observe=False)
    assert notepad.text() == "kept"


def test_a_window_that_runs_as_administrator_is_refused(agent, tmp_path):
    with closing(Notepad(tmp_path / "hosts.txt", WITH_OTHER_RIGHTS)) as elevated:
        assert "running as administrator" in agent.refusal("type_text", window_id=elevated.id, text="no").text
        assert elevated.text() == ""


def test_a_never_allowed_program_is_refused(agent):
    with subprocess.Popen(["regedit.exe"]) as editor:
        try:
            window = until(lambda: titled("Registry Editor"), 60)
            assert agent.refusal("press_key", window_id=window, key="Down").code == "app_not_allowed"
        finally:
            editor.kill()


def test_the_daemon_does_not_run_as_administrator(tmp_path):
    subprocess.run([*WITH_OTHER_RIGHTS, sys.executable, "-m", "deskhand.daemon", "main", tmp_path], timeout=120)
    _, outcome = (tmp_path / "run/daemon-main.report").read_text().splitlines()
    assert "does not run as administrator" in json.loads(outcome)["message"]


def test_an_administrators_terminal_reaches_the_daemon_that_the_task_starts(home):
    """Wine registers a task and never runs it, so this runs the task's command, with no variables of Deskhand's."""
    run("daemon", "stop")
    name = run("daemon", "task", "add").stdout.split()[-1].rstrip(".")
    stored = Path(os.environ["SYSTEMROOT"], "System32/Tasks", name)
    assert stored.exists()
    windowless = Path(sys.executable).with_name("pythonw.exe")
    task = ElementTree.fromstring(logon_task.definition("S-1-5-21", windowless, home))
    (report := home / "run/daemon-main.report").unlink(missing_ok=True)
    with subprocess.Popen([*WITH_OTHER_RIGHTS, DESKHAND, "call", "status"], stdout=subprocess.PIPE) as caller:
        until(report.exists, 60)
        plain = {key: value for key, value in os.environ.items() if key != "DESKHAND_HOME"}
        daemon = subprocess.Popen(f"{task.findtext('.//{*}Command')} {task.findtext('.//{*}Arguments')}", env=plain)
        assert json.load(caller.stdout)["daemon_pid"] == call("status")["daemon_pid"]
    run("daemon", "stop")
    assert daemon.wait(30) == 0
    assert "Stay logged in" in run("status", launcher=WITH_OTHER_RIGHTS).stderr
    assert run("daemon", "task", "remove").returncode == 0 and not stored.exists()


def test_the_cursor_lies_directly_above_the_driven_window(agent, notepad, cover):
    def is_in_place():
        agent("press_key", window_id=notepad.id, key="End", observe=False)
        order = stack()
        return win32gui.GetWindowText(order[order.index(notepad.id) - 1]) == "Deskhand cursor"

    until(is_in_place, 60)


def test_without_windows_hello_the_card_confirms_a_rise_in_trust(agent):
    with subprocess.Popen([DESKHAND, "config", "set", "clipboard", "on"]) as asking:
        card = until(lambda: next((e for e in stack() if win32gui.GetWindowText(e) == "Deskhand question"), 0), 60)
        assert run("config", "get", "clipboard").stdout.strip() == "false"
        assert agent.refusal("press_key", window_id=card, key="Return").code == "app_not_allowed"
        left, _, _, bottom = win32gui.GetWindowRect(card)
        while asking.poll() is None:
            click(left + 100, bottom - 32)
            time.sleep(0.5)
    assert run("config", "get", "clipboard").stdout.strip() == "true"


def test_the_card_waits_minimised_and_is_answered_by_keys_once_the_person_goes_to_it(notepad):
    def press(key):
        for flags in (0, win32con.KEYEVENTF_KEYUP):
            win32api.keybd_event(key, win32api.MapVirtualKey(key, 0), flags, 0)

    win32gui.SetForegroundWindow(notepad.id)
    with subprocess.Popen([DESKHAND, "config", "set", "clipboard", "on"]) as asking:
        window = until(lambda: titled("Deskhand question: Trust agents with more?"), 60)
        for keys in ([win32con.VK_TAB, win32con.VK_ESCAPE], [win32con.VK_TAB, win32con.VK_TAB, win32con.VK_SPACE]):
            until(lambda: win32gui.IsIconic(window))
            until(lambda: win32gui.GetForegroundWindow() == notepad.id)
            assert asking.poll() is None and run("focus", "--card").returncode == 0
            assert win32gui.GetForegroundWindow() == window
            time.sleep(2)
            for key in keys:
                press(key)
    assert run("config", "get", "clipboard").stdout.strip() == "true"


def test_a_message_is_typed_into_a_pseudoconsole(tmp_path):
    heard, program = tmp_path / "heard", Path(__file__).parent.parent / "apps/console_echo.py"
    command = [DESKHAND, "run", "echo", "--", sys.executable, program, heard]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as terminal:
        until(lambda: heard.exists() and heard.read_text() == "echo", 60)
        assert [each["name"] for each in json.loads(run("list", "--json").stdout)["terminals"]] == ["echo"]
        assert run("send", "echo", "Grüße, 世界").returncode == 0
        shown = terminal.stdout.read().decode()
    assert heard.read_text("utf-8") == "Grüße, 世界\n"
    assert "ready" in shown and "heard" in shown and terminal.returncode == 3
    assert run("list").stdout.startswith("No terminals")


def test_with_no_shell_to_start_it_the_daemon_stays_in_its_callers_job_and_says_so(home):
    run("daemon", "stop")
    with job_like_codexs("call", "status") as status:
        assert "could not leave its starter's job" in (home / "run/daemon-main.log").read_text("utf-8")
    until(lambda: not psutil.pid_exists(status["daemon_pid"]))


def test_the_daemon_and_the_apps_that_it_launched_outlive_the_job_of_their_caller(_winemine):
    """Wine has no Explorer here, so this process plays the shell."""
    with own_window("Shell", {}) as shell:
        assert ctypes.windll.user32.SetShellWindow(shell)
        with job_like_codexs("call", "status") as status:
            win32gui.ShowWindow(shell, win32con.SW_HIDE)
            assert call("launch_app", app="winemine")["ok"]
    game = titled("WineMine")
    try:
        assert call("status")["daemon_pid"] == status["daemon_pid"]
        assert [each["window_id"] for each in call("list_windows", app="winemine")["windows"]] == [game]
    finally:
        end(pid_of(game))


@pytest.mark.parametrize(
    ("script", "arguments"),
    [
        (npm_shim("{python}"), [CONFIG, "two\nlines", "%PATH%", '"R&D" (x86)', ""]),
        ('@SETLOCAL\r\n@"%~dp0\\{python}" %*\r\n', [CONFIG, "R&D (x86)", "C:\\a b\\", ""]),
    ],
    ids=["npm's", "another"],
)
def test_json_reaches_the_executable_behind_a_batch_file(tmp_path, script, arguments):
    (tmp_path / "claude.cmd").write_bytes(script.format(python=os.path.relpath(sys.executable, tmp_path)).encode())
    (echo := tmp_path / "echo.py").write_text(ECHO)
    line = programs.windows_line(["claude", str(echo), *arguments], {**os.environ, "PATH": str(tmp_path)})
    assert json.loads(subprocess.run(line, input="", capture_output=True, text=True).stdout) == arguments


def test_doubled_quotes_would_break_that_json(tmp_path):
    (echo := tmp_path / "echo.py").write_text(ECHO)
    line = f'''"{sys.executable}" "{echo}" "{CONFIG.replace('"', '""')}"'''
    assert json.loads(subprocess.run(line, input="", capture_output=True, text=True).stdout) != [CONFIG]


@pytest.mark.parametrize("fate", ["kill", "suspend"])
def test_a_window_is_enabled_again_when_the_daemon_that_disabled_it_dies_or_hangs(notepad, fate):
    command = [sys.executable, "-c", DISABLE, str(notepad.id)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as launcher:
        launcher.stdin.write(b"\n")
        daemon = psutil.Process(int(launcher.stdout.readline()))
        try:
            assert not win32gui.IsWindowEnabled(notepad.id)
            getattr(daemon, fate)()
            until(lambda: win32gui.IsWindowEnabled(notepad.id), 60)
        finally:
            end(daemon.pid)


def test_no_window_is_disabled_when_the_watchdog_ends_as_it_starts(notepad, monkeypatch, tmp_path):
    # Python finds no library there.
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    with Disabler().disabled(notepad.id):
        assert win32gui.IsWindowEnabled(notepad.id)


def test_a_click_is_aimed_through_a_group_box_at_the_control_inside_it():
    with own_window("Options", {}) as handle:
        box, inside = (
            win32gui.CreateWindow(
                "Button", "", win32con.WS_CHILD | win32con.WS_VISIBLE | style, *at, handle, 0, 0, None
            )
            for style, at in ((win32con.BS_GROUPBOX, (0, 0, 200, 100)), (win32con.BS_AUTOCHECKBOX, (20, 20, 80, 20)))
        )
        assert win32gui.ChildWindowFromPoint(handle, (30, 30)) == box
        assert controls.under(handle, Point(*win32gui.ClientToScreen(handle, (30, 30)))) == inside
        bare = controls.under(handle, Point(*win32gui.ClientToScreen(handle, (150, 80))))
        assert not controls.takes_messages(bare)


def test_foreground_text_reaches_a_rich_edit_control_in_order(agent, cover):
    with subprocess.Popen([r"C:\Program Files\Windows NT\Accessories\wordpad.exe"]) as wordpad:
        try:
            window = until(lambda: titled("Document - Wine Wordpad"), 60)
            editor = until(lambda: win32gui.FindWindowEx(window, 0, "RichEdit20W", None))
            agent("manage_window", window_id=cover.id, action="front")
            agent("type_text", window_id=window, text=TEXT, delivery_mode="foreground")
            assert text_of(editor) == AS_NOTEPAD_HAS_IT
        finally:
            wordpad.kill()


def test_a_machine_policy_that_the_user_owns_refuses_every_call(home):
    (file := home / "policy.toml").write_text('mode = "unrestricted"\nacknowledge_unrestricted = true\n')
    try:
        assert security.rules_of(file).startswith(f"O:{security.own_user()}D:")
        assert "can be written by others than administrators" in call("list_windows")["error"]["message"]
    finally:
        file.unlink()


def test_only_an_administrator_writes_the_machine_policy(monkeypatch):
    """Wine keeps no owner for a file, so that the written policy is then trusted cannot be seen."""
    file = Path(r"C:\Program Files\Deskhand\policy.toml")
    monkeypatch.delenv("DESKHAND_HOME")
    monkeypatch.setenv("PROGRAMFILES", os.environ["TEMP"])
    assert "in an administrator's terminal" in run("setup", "--max-mode", "ask").stderr
    assert policy.file() == file and not file.exists()
    try:
        run("setup", "--max-mode", "ask", launcher=WITH_OTHER_RIGHTS)
        assert file.read_text() == 'version = 1\nmax_mode = "ask"\n'
    finally:
        file.unlink(missing_ok=True)


def test_a_started_program_has_its_output_kept_and_is_stopped_with_its_children():
    launcher = "import subprocess; print('Grüße'); subprocess.run('notepad')"
    script = (
        f"with start({[sys.executable, '-c', launcher]}) as app:\n"
        "    print(app.pid, list_windows(pid=app.pid)[0].window_id == app.window_id, app.output().strip())\n"
        "print(app.returncode is not None)"
    )
    done = run(stdin=script)
    pid, *rest = done.stdout.split() or [done.stderr]
    assert rest == ["True", "Grüße", "True"], done.stderr
    assert not psutil.pid_exists(int(pid))
    failed = run("start", "--", sys.executable, "-c", "raise SystemExit('no ledger')")
    assert (failed.returncode, failed.stdout.strip()) == (1, "no ledger") and "exit status 1" in failed.stderr
