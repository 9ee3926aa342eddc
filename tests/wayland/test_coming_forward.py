"""GNOME Shell gives a window the focus at once, and the pointer only as it draws the window in its place."""

import time

import pytest

from support.compositors import GnomeWithExtension
from support.waiting import until
from support.wayland_desk import XWAYLAND

_CONTROL, _SHIFT, _SUPER, _J, _PAGE_UP, _PAGE_DOWN = 29, 42, 125, 36, 104, 109
_ANIMATION_SECONDS = 1


class Slow(GnomeWithExtension):
    hertz = 4


class Animated(GnomeWithExtension):
    is_animated = True


pytestmark = [pytest.mark.full, pytest.mark.parametrize("desk", [Slow, Animated], indirect=True)]


@pytest.mark.parametrize("environment", [{}, XWAYLAND], ids=["wayland", "xwayland"])
@pytest.mark.parametrize("state", ["covered", "minimized", "on another workspace"])
def test_a_foreground_click_waits_for_the_window(state, environment, desk, start, witness, agent):
    desk.session.run("gsettings", "set", "org.gnome.mutter", "dynamic-workspaces", "false")
    form = start("gtk3", ready="button", environment=environment)
    until(lambda: [each["pid"] for each in desk.windows() if each.get("active")] == [form.pid])
    if state == "minimized":
        desk.hands.tap(_CONTROL, _J)
    elif state == "on another workspace":
        desk.hands.tap(_SUPER, _SHIFT, _PAGE_DOWN)
        time.sleep(_ANIMATION_SECONDS)
        desk.hands.tap(_SUPER, _PAGE_UP)
    until(lambda: any(each.get("active") for each in desk.windows()) == (state == "covered"))
    time.sleep(_ANIMATION_SECONDS)
    person = witness(typing=False)
    for pressed in (1, 2, 3):
        agent("click", pid=form.pid, selector='button "Press"', delivery_mode="foreground")
        form.expect(pressed=pressed)
    assert person.disturbances() == []
