"""Every test here runs on a headless compositor, most with the witness in front and typing."""

import pytest

from support.agent import Agent
from support.compositors import IS_NEWER, SESSIONS, name_of
from support.waiting import until
from support.wayland_desk import WaylandDesk, Witness

# Debian 12 has neither a GNOME that loads the extension nor Plasma 6. `scripts/test-debian` runs these.
# Their roots have no Chromium.
_NEWER_ONLY = ["test_shells.py", "test_extension.py", "test_coming_forward.py", "test_kde.py", "test_scaled.py"]
collect_ignore = ["test_browser.py"] if IS_NEWER else _NEWER_ONLY


@pytest.fixture(scope="package", params=SESSIONS, ids=name_of)
def desk(request):
    with WaylandDesk(request.param()) as desk:
        yield desk


@pytest.fixture
def agent(desk):
    with Agent(desk.environment) as agent:
        yield agent


@pytest.fixture(autouse=True)
def _clean_desk(desk):
    yield
    desk.end_apps()
    desk.reset_trust()
    until(lambda: not desk.windows())
    desk.check_logs()


@pytest.fixture
def allow(desk):
    """Answers the portal's questions, about pixels or about remote interaction, until a call gets through."""

    def allow(app, title=None):
        def is_allowed():
            if title:
                return desk.call("get_window_state", pid=app.pid)["screenshot"]
            return desk.call("press_key", pid=app.pid, key="Shift_L", delivery_mode="foreground")["ok"]

        if desk.name == "gnome" or (desk.name == "kde" and not title):
            with desk.consenting(title):
                until(is_allowed, 30)

    return allow


@pytest.fixture
def start(desk, agent, tmp_path):
    """Starts an app and waits until it can be read."""

    def start(command, environment=None, ready="window"):
        app = desk.start(command, tmp_path, environment)
        agent("wait_for", pid=app.pid, selector=ready, timeout_s=40)
        return app

    return start


@pytest.fixture
def witness(desk, tmp_path):
    """Call it to sit the person down in front of whatever has been started."""
    made = []

    def sit_down(typing=True, **options):
        made.append(Witness(desk, tmp_path, **options))
        if typing:
            made[-1].start_typing()
        return made[-1]

    yield sit_down
    for each in made:
        each.stop_typing()
