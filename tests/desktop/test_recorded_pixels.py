"""A recording copies only what was drawn, and its decoded frames are the window's pixels all the same."""

import itertools
import os
import signal
import time

import pytest
from PIL import Image, ImageChops
from xcffib import xproto

from support.processes import children_with
from support.videos import decoded, fitted, let_run
from support.waiting import until

RED, GREEN, WHITE = 0xC03030, 0x208040, 0xFFFFFF
# In levels of grey, averaged over four pixels by four. The codec stays under it, and each step changes more.
TOLERANCE = 20


class Recording:
    """Takes screenshots along the way, and at the end looks for each among the decoded frames, in order."""

    def __init__(self, desk, agent, app, folder):
        self.desk, self.agent, self.app, self.folder, self.expected = desk, agent, app, folder, []
        agent("capture", action="start", pid=app.pid, window_id=app.window_id, recording_path=str(folder / "work.mp4"))
        self.hold()

    def hold(self):
        """Lets the recording run on, and notes what the window then shows."""
        let_run(self.desk)
        path = str(self.folder / f"{len(self.expected)}.png")
        self.agent("get_window_state", pid=self.app.pid, window_id=self.app.window_id, screenshot_path=path)
        self.expected.append(Image.open(path).convert("RGB"))

    def check(self):
        self.agent("capture", action="stop")
        frames = decoded(self.folder / "work.mp4", self.expected[0].size)
        wanted = [fitted(each, frames[0].size) for each in self.expected]
        assert all(error(*pair) > TOLERANCE for pair in itertools.pairwise(wanted)), "a step changed nothing"
        remaining = iter(frames)
        for step, image in enumerate(wanted):
            assert any(error(image, each) < TOLERANCE for each in remaining), f"no frame shows step {step}"
        assert error(wanted[-1], frames[-1]) < TOLERANCE


def error(one, other):
    return ImageChops.difference(one.convert("L"), other.convert("L")).reduce(4).getextrema()[1]


def paint(desk, app, colour, *areas):
    """Draws on the window as its app would."""
    core, pen = desk.screen.core, desk.screen.connection.generate_id()
    core.CreateGC(pen, app.window_id, xproto.GC.Foreground | xproto.GC.SubwindowMode, [colour, 1])
    for area in areas:
        core.PolyFillRectangle(app.window_id, pen, 1, [xproto.RECTANGLE.synthetic(*area)])
    core.FreeGC(pen)
    desk.screen.focus()


def test_small_changes_reach_the_file_at_every_size_of_the_window(covered, desk, agent, tmp_path):
    app = covered("tk")
    agent("manage_window", pid=app.pid, action="resize", width=501, height=407)
    recording = Recording(desk, agent, app, tmp_path)
    for width, height in [(501, 407), (333, 201), (1000, 612), (501, 407)]:
        if recording.expected[-1].size != (width, height):
            agent("manage_window", pid=app.pid, action="resize", width=width, height=height)
            recording.hold()
        corners = [(x, y, 9, 9) for x in (0, width - 9) for y in (0, height - 9)]
        paint(desk, app, RED, *corners, (101, 31, 77, 3), (5, 60, 3, 120))
        recording.hold()
    # More reports than are listened to, and then a few again.
    paint(desk, app, GREEN, *((x, y, 5, 5) for x in range(20, 480, 20) for y in range(20, 400, 20)))
    recording.hold()
    paint(desk, app, WHITE, (18, 18, 9, 9))
    recording.hold()
    recording.check()


def test_another_apps_menu_and_the_cursor_leave_nothing_behind(start, desk, agent, tmp_path):
    app = start("tk")
    recording = Recording(desk, agent, app, tmp_path)
    screen, popup = desk.screen, desk.screen.connection.generate_id()
    at = screen.core.TranslateCoordinates(app.window_id, screen.root, 50, 50).reply()
    looks = xproto.CW.BackPixel | xproto.CW.OverrideRedirect, [GREEN, 1]
    screen.core.CreateWindow(0, popup, screen.root, at.dst_x, at.dst_y, 200, 200, 0, 1, 0, *looks)
    screen.core.MapWindow(popup)
    paint(desk, app, RED, (100, 100, 30, 30))
    recording.hold()
    screen.core.DestroyWindow(popup)
    screen.focus()
    for x, y in [(30, 300), (350, 40)]:
        agent("click", pid=app.pid, x=x, y=y)
        recording.hold()
    recording.check()
    assert all(
        GREEN.to_bytes(3) not in each.tobytes() and each.getpixel((110, 110)) == tuple(RED.to_bytes(3))
        for each in recording.expected[1:]
    )


def test_what_changed_while_the_encoder_was_behind_is_not_lost(start, desk, agent, tmp_path):
    app = start("tk")
    recording = Recording(desk, agent, app, tmp_path)
    (encoder,) = children_with("deskhand.recording.encoder", desk.daemon_pid())
    os.kill(encoder.pid, signal.SIGSTOP)
    try:
        # Enough to fill the pipe, so that the frame of the last small change is dropped.
        for colour in [RED, GREEN] * 5:
            paint(desk, app, colour, (0, 0, 500, 350))
            time.sleep(0.1)
        paint(desk, app, RED, (200, 380, 9, 9))
        time.sleep(0.2)
    finally:
        os.kill(encoder.pid, signal.SIGCONT)
    recording.hold()
    recording.check()


def test_a_window_that_was_minimised_is_followed_again(start, desk, agent, tmp_path):
    app = start("tk")
    recording = Recording(desk, agent, app, tmp_path)
    paint(desk, app, RED, (200, 100, 30, 30))
    recording.hold()
    desk.screen.ask_manager(app.window_id, "WM_CHANGE_STATE", 3)
    until(lambda: "minimized" in agent("list_windows", pid=app.pid).text)
    agent("manage_window", pid=app.pid, action="restore")
    recording.hold()
    paint(desk, app, GREEN, (20, 300, 30, 30))
    recording.hold()
    recording.check()


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_an_apps_own_drawing_is_recorded(toolkit, covered, desk, agent, tmp_path):
    app = covered(toolkit, ready="button")
    recording = Recording(desk, agent, app, tmp_path)
    agent("click", pid=app.pid, selector='listitem "Item 2"')
    recording.hold()
    agent("set_value", pid=app.pid, selector="combobox", value="Blue")
    recording.hold()
    recording.check()
