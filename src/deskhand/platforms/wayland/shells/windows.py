"""The Windows port where a script in the compositor lists and manages the windows."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

import msgspec

from deskhand.model.apps import Window
from deskhand.model.debug import ignoring
from deskhand.model.errors import DeskhandError, window_closed
from deskhand.model.geometry import Point, Rect
from deskhand.model.polling import until_async
from deskhand.platforms.atspi.toplevels import Toplevel, Toplevels
from deskhand.platforms.foreground_policy import out_of_reach
from deskhand.platforms.linux.services import pid_of
from deskhand.platforms.wayland.pairing import Surface, content_of, drawn_part, paired
from deskhand.platforms.wayland.selections import KeepingSelections
from deskhand.platforms.wayland.shells.link import Layout, ShellLink, View
from deskhand.platforms.wayland.windows import NATIVE_IDS, Listing, WaylandWindows, is_native
from deskhand.platforms.wayland.xwayland import Xwayland
from deskhand.ports import Apps

_RENEW_SECONDS, _REST_SECONDS = 0.4, 2.0
_FILE_MANAGER = "org.gnome.Nautilus"


class ShellWindows(WaylandWindows):
    def __init__(
        self, apps: Apps, toplevels: Toplevels, xwayland: Xwayland | None, pid: int, name: str, link: ShellLink
    ) -> None:
        super().__init__(apps, toplevels, xwayland, pid)
        self.compositor = name
        self.accessibility = self._selections = KeepingSelections(self._frame_of)
        self._link = link
        self._true_pids: dict[int, int] = {}
        link.listeners.append(self._hear)

    def layout(self) -> Layout:
        x11_ids = self.xwayland.display.managed() if self.xwayland else ()
        layout = msgspec.convert(self._link.ask("list", x11_ids), Layout)
        return msgspec.structs.replace(layout, views=[self._with_true_pid(each) for each in layout.views])

    def view_of(self, window: Window) -> View:
        if view := next((each for each in self.layout().views if _id_of(each) == window.id), None):
            return view
        raise window_closed(window.app.name)

    def pointer(self) -> Point:
        return self.layout().pointer

    def bring_to_front(self, window: Window) -> None:
        self._tell("bringForward", window)

    def place(self, window: Window, bounds: Rect) -> None:
        if is_native(window):
            self._tell("place", window, [window.outer[axis] + bounds[axis] - window.bounds[axis] for axis in range(4)])
        else:
            super().place(window, bounds)

    def restore(self, window: Window) -> None:
        self._tell("restore", window)

    def close(self, window: Window) -> None:
        if is_native(window):
            self._tell("close", window)
        else:
            super().close(window)

    @asynccontextmanager
    async def lending_focus(self, window: Window) -> AsyncIterator[None]:
        """The compositor takes it back by itself if the daemon stops saying that it is still needed."""

        async def renew() -> None:
            with ignoring(DeskhandError):
                while True:
                    await asyncio.sleep(_RENEW_SECONDS)
                    self._link.ask("renew")

        self._tell("lend", self._managed(window))
        renewing = asyncio.create_task(renew())
        try:
            await self._selections.hand_over(window)
            await self._wait_for_rest()
            yield
        finally:
            renewing.cancel()
            self._listed_at = 0
            with ignoring(DeskhandError):
                self._link.ask("takeBack")
                # The shell may hold the keyboard while it slides back to the person's workspace.
                await self._wait_for_rest()

    def screen_point(self, window: Window, point: Point) -> Point:
        if window.kind == "popup" and is_native(window):
            raise self._cannot("locate a menu of")
        view = self.view_of(managed := self._managed(window))
        if is_native(window) and view.frame.size != window.outer.size:
            raise DeskhandError("stale_snapshot", "The window changed size as it came forward.", "Read it again.")
        point = _in_view(managed, view, point)
        top, pid = self._link.ask("windowAt", *point)
        cover = next((each for each in self.layout().views if each.id == top and each.kind != "other"), None)
        # Or else the app's own menu.
        if top == view.id or (pid == window.pid and not cover):
            return point
        raise out_of_reach(next((each for each in self.all() if cover and each.id == _id_of(cover)), None))

    def locate(self, window_ids: Sequence[int], point: Point) -> tuple[View, Point] | None:
        """The first of those windows that the compositor lists, and where it has that point of the window."""
        windows = {each.id: each for each in self.all() if each.kind != "popup"}
        if window := next((windows[each] for each in window_ids if each in windows), None):
            return (view := self.view_of(window)), _in_view(window, view, point)
        return None

    async def _wait_for_rest(self) -> None:
        await until_async(lambda: not self.layout().moving, _REST_SECONDS)

    def _hear(self, event: str, _view_id: int) -> None:
        # Asking for the list is how a call learns of the lock.
        if event == "locked":
            self._listed_at = 0

    def _with_true_pid(self, view: View) -> View:
        # KWin may go by the pid that an X11 app claims.
        if view.x11 > 0 and self.xwayland:
            return msgspec.structs.replace(view, pid=self.xwayland.display.pid_of(view.x11))
        # GNOME 48 hands its file manager a connection of the shell's own making, which bears the shell's pid.
        if (view.pid, view.app) != (self._compositor_pid, _FILE_MANAGER):
            return view
        if view.id not in self._true_pids:
            self._true_pids[view.id] = self._link.side.run(pid_of(_FILE_MANAGER)) or view.pid
        return msgspec.structs.replace(view, pid=self._true_pids[view.id])

    def _managed(self, window: Window) -> Window:
        if window.kind != "popup":
            return window
        return next((each for each in self.all() if each.pid == window.pid and each.kind != "popup"), window)

    def _tell(self, request: str, window: Window, *values: object) -> None:
        self._link.ask(request, self.view_of(window).id, *values)
        self._listed_at = 0

    def _list_afresh(self) -> Listing:
        views = [each for each in reversed(self.layout().views) if each.kind != "other"]
        native = [Surface(each.id, each.pid, each.title, each.client.size) for each in views if not each.x11]
        toplevels = self._toplevels.all({each.pid for each in native}.__contains__)
        frames, popups = paired(native, toplevels, self._apps)
        x11 = {each.id: each for each in self.xwayland.windows.all()} if self.xwayland else {}
        listing, ids = (
            Listing([each for each in x11.values() if each.kind == "popup"]),
            {e.id: _id_of(e) for e in views},
        )
        for view in views:
            if view.x11 and view.x11 not in x11:
                continue
            window = x11[view.x11] if view.x11 else self._native(view, frames.get(view.id))
            # Only the compositor knows the owner of a dialog from another process.
            owner_id = ids.get(view.owner, window.owner_id)
            listing.windows.append(replace(window, owner_id=owner_id, on_other_workspace=view.elsewhere))
            listing.active_id = window.id if view.focused else listing.active_id
            if view.id in frames:
                listing.toplevels[window.id] = frames[view.id]
        self._add_popups(listing, popups)
        return listing

    def _native(self, view: View, toplevel: Toplevel | None) -> Window:
        window = self._described(_id_of(view), view.pid, view.title, view.client, toplevel, view.app)
        drawn = toplevel and drawn_part(view.client, content_of(toplevel, window.app.toolkit).size)
        return replace(
            window,
            bounds=drawn[0] if drawn else view.client,
            outer=view.frame,
            kind="dialog" if "dialog" in (view.kind, window.kind) else "window",
            modal=view.modal or window.modal,
            minimized=view.minimized,
            maximized=view.maximized,
        )


def _id_of(view: View) -> int:
    return view.x11 or NATIVE_IDS | view.id


def _in_view(window: Window, view: View, point: Point) -> Point:
    """Xwayland may count in other pixels than the compositor."""
    scale = view.frame.width / window.outer.width
    return Point(*(view.frame[axis] + int((point[axis] - window.outer[axis]) * scale) for axis in (0, 1)))
