"""Reads a window so that its tree says what has the focus."""

from __future__ import annotations

from deskhand.engine.session.call import Call
from deskhand.engine.tree.scenes import Scene
from deskhand.model.apps import Window

_BUSY_SECONDS = 0.5
# One may fall in the middle of a redraw, while the app waits for the display.
_IDLE_LOOKS = 2


async def scene_with_focus(call: Call, window: Window, offscreen: bool = False) -> Scene:
    """No toolkit reports every move of the focus, so it is read afresh."""
    is_late, idle_looks = call.backend.driver(window).traits.tells_focus_when_idle, 0

    async def look() -> Scene:
        nonlocal idle_looks
        # The main thread has the id of its process.
        idle_looks += window.pid not in call.backend.apps.busy_threads(window.pid)
        return await call.scene(window, offscreen, afresh=True)

    def is_told(scene: Scene) -> bool:
        return bool(scene.focused()) or not scene.main.tree.root or idle_looks >= _IDLE_LOOKS

    scene = await call.scene(window, offscreen, afresh=True)
    if is_late and not is_told(scene):
        return await call.waits.until("the focus to be told", _BUSY_SECONDS, look, is_told)
    return scene
