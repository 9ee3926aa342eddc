"""What the person sees of an agent's work, judged by captures of the whole screen."""

import shlex

import pytest

from support.agent import DESKHAND, Agent
from support.person import BANNER, CURSOR, MENU, PREVIEW
from support.waiting import until
from support.witness import COLOUR

GREEN = (0, 200, 0)
UP, DOWN, RETURN = 111, 116, 36


@pytest.fixture
def painter(desk):
    desk.settings.write_text('[cursors.painter]\ncolors = ["#00c800"]')
    with Agent({**desk.environment, "DESKHAND_SESSION": "painter"}) as painter:
        yield painter


@pytest.fixture
def canvas(start, painter):
    app = start("tk")
    painter("get_window_state", pid=app.pid)
    return app


def has(image, colour):
    return any(each == colour for _, each in image.convert("RGB").getcolors(1 << 24))


def is_at(person, app, x, y):
    """Whether the cursor's body shows just inside a tip at this point of the window."""
    window = person.shown(app.window_id)
    return person.look().getpixel((window.x + x + 8, window.y + y + 9)) == GREEN


def test_the_cursor_lies_above_its_window_below_a_cover_and_in_no_screenshot(canvas, painter, person, desk, request):
    painter("click", pid=canvas.pid, x=420, y=100)
    until(lambda: is_at(person, canvas, 420, 100))
    assert not has(painter("get_window_state", pid=canvas.pid, screenshot_path=str(desk.folder / "c.png")).image, GREEN)
    painter("manage_window", pid=canvas.pid, action="move", x=90, y=120)
    until(lambda: is_at(person, canvas, 420, 100))
    window = person.shown(canvas.window_id)
    person.click(window.x + 428, window.y + 109)
    canvas.expect(kind="release", x=428, y=109)

    witness = request.getfixturevalue("witness")
    painter("click", pid=canvas.pid, x=420, y=300)
    cursor = until(lambda: [each for each in person.windows(CURSOR) if each.y == window.y + 300 - 24])[0]
    assert person.look(cursor).getcolors() == [(cursor.width * cursor.height, COLOUR)]
    assert witness.disturbances() == [] and not witness.focus_losses
    # So soon after an action, the guard may take this for the app's own doing and undo it.
    until(lambda: person.activate(canvas.window_id) or is_at(person, canvas, 420, 300))
    painter.__exit__()
    until(lambda: not has(person.look(), GREEN))


def test_a_window_inherits_nothing_from_the_closed_one_whose_id_it_gets(canvas, painter, person, desk, start, agent):
    """The X server gives a new client the first free range of ids."""
    desk.settings.write_text(f"trace_screenshots = true\n{desk.settings.read_text()}")
    painter("click", pid=canvas.pid, x=420, y=100)
    until(lambda: is_at(person, canvas, 420, 100))
    agent("manage_window", pid=canvas.pid, action="close")
    canvas.process.wait()
    until(lambda: not has(person.look(), GREEN))
    assert agent("get_window_state", pid=start("tk").pid).image
    assert not has(person.look(), GREEN)


def test_the_cursor_reaches_the_screens_edge(canvas, painter, person):
    painter("manage_window", pid=canvas.pid, action="move", x=0, y=120)
    painter("click", pid=canvas.pid, x=4, y=100)
    until(lambda: is_at(person, canvas, 4, 100))


def test_a_foreground_action_is_announced(canvas, painter, person):
    call = painter.begin("click", pid=canvas.pid, x=50, y=50, delivery_mode="foreground")
    until(canvas.events, 40)
    assert person.windows(BANNER)
    painter.finish(call)


def test_the_trays_menu_focuses_previews_stops_and_resumes(desk, person, tmp_path):
    # The tray lists recent sessions too.
    desk.run("daemon", "stop")
    desk.spawn(["trayer", "--edge", "top", "--align", "left", "--widthtype", "request", "--height", "32"], tmp_path)
    until(lambda: person.core.GetSelectionOwner(person.atom("_NET_SYSTEM_TRAY_S0")).reply().owner)
    app, _cover = (desk.start("tk", tmp_path) for _ in range(2))
    press = ["key", "--pid", app.pid, "a", "--session", "R&D"]

    live = ["Focus Driven App", "Follow New Targets", "Focus Calling Terminal", "Preview", "Stop"]

    def choose(item):
        person.open_tray_menu()
        place = live.index(item) + 1 if item in live else {"Settings": -1, "Resume": -2}[item]
        for keycode in [*[DOWN if place > 0 else UP] * abs(place), RETURN]:
            person.key(keycode)
        until(lambda: not person.windows(MENU))

    empty = person.look().crop((0, 0, 32, 32))
    assert desk.run(*press).returncode == 0
    until(lambda: person.look().crop((0, 0, 32, 32)) != empty, 40)
    choose("Focus Driven App")
    until(lambda: person.numbers(person.root, "_NET_ACTIVE_WINDOW")[0] == app.window_id)
    choose("Preview")
    person.wait_for(PREVIEW)
    choose("Stop")
    until(lambda: "held" in desk.run("sessions").stdout)
    assert desk.run(*press).stderr.startswith("disabled")
    choose("Resume")
    until(lambda: desk.run(*press).returncode == 0)
    choose("Settings")
    window = person.wait_for("Deskhand")
    person.ask_manager(window.id, "_NET_CLOSE_WINDOW")
    desk.run("daemon", "stop")


def test_stop_holds_that_session_and_new_ones_until_a_person_resumes(canvas, painter, agent, desk, person):
    agent("get_window_state", pid=canvas.pid)
    assert desk.run("stop", "painter").returncode == 0
    assert painter.refusal("get_window_state", pid=canvas.pid).code == "disabled"
    assert desk.run("state", "--pid", canvas.pid, "--session", "renamed").stderr.startswith("disabled")
    agent("get_window_state", pid=canvas.pid)
    desk.run("daemon", "stop")
    assert painter.refusal("get_window_state", pid=canvas.pid).code == "disabled"
    resuming = desk.begin("resume")
    person.answer("Allow")
    assert resuming.communicate()[0] == "No session is stopped.\n"
    painter("get_window_state", pid=canvas.pid)


def test_focus_follows_new_targets_and_finds_the_calling_terminal(canvas, start, painter, desk, person, tmp_path):
    other = start("tk")
    desk.run("focus", "painter", "--follow")
    until(lambda: person.stack()[-1] == canvas.window_id)
    painter("press_key", pid=other.pid, key="a")
    until(lambda: person.stack()[-1] == other.window_id)
    desk.run("focus", "painter", "--no-follow")
    painter("press_key", pid=canvas.pid, key="a")
    assert person.stack()[-1] == other.window_id

    inside = f"{shlex.quote(DESKHAND)} key --pid {canvas.pid} b; sleep 100"
    terminal = desk.start(["xterm", "-e", DESKHAND, "run", "inner", "--", "sh", "-c", inside], tmp_path)
    until(lambda: '"inner"' in desk.run("sessions").stdout, 40)
    person.activate(other.window_id)
    assert desk.run("focus", "inner", "--terminal").returncode == 0
    until(lambda: person.stack()[-1] == terminal.window_id)


def test_the_preview_is_live_and_passes_nothing_on(canvas, painter, desk, person, witness):
    desk.run("preview", "painter")
    preview = person.wait_for(PREVIEW)
    until(lambda: sum(person.look(preview).getpixel((200, 200))) in range(570, 610))
    before = person.look(preview)
    painter("click", pid=canvas.pid, x=100, y=100)
    until(lambda: person.look(preview) != before)
    seen = len(canvas.events())
    person.drag((preview.x + 100, preview.y + 100), (preview.x - 100, preview.y))
    until(lambda: person.wait_for(PREVIEW).x == preview.x - 200)
    assert len(canvas.events()) == seen and not witness.focus_losses and person.focus() == witness.window
    desk.run("preview", "painter", "--off")
    until(lambda: not person.windows(PREVIEW))


@pytest.mark.full
def test_desktop_view_shows_a_private_desktop_live(desk, person, tmp_path):
    assert desk.run("desktop", "start", "seen", "--size", "800x600").returncode == 0
    try:
        desk.spawn([DESKHAND, "desktop", "view", "seen"], tmp_path)
        viewer = person.wait_for("seen (view only) - Deskhand")
        is_bright = lambda: sum(person.look(viewer).getpixel((400, 300))) > 500  # noqa: E731
        until(lambda: not is_bright())
        desk.run("launch", "mousepad", "--desktop", "seen")
        until(is_bright)
    finally:
        desk.run("desktop", "stop", "seen")
    until(lambda: not person.shown(viewer.id))
