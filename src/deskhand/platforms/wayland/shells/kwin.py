"""The link to the script that the daemon loads into KWin."""

from __future__ import annotations

import asyncio
import json
import os
from typing import Any, NoReturn

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

from deskhand.model import atomic, compositors, paths
from deskhand.model.apps import Window
from deskhand.model.debug import ignoring, ignoring_codes
from deskhand.model.errors import DeskhandError
from deskhand.platforms.atspi.bus import session_address
from deskhand.platforms.atspi.toplevels import SideThread
from deskhand.platforms.wayland.shells.link import ANSWER_SECONDS, REFUSALS, ShellLink

_KWIN, _BUS = "org.kde.KWin", "org.freedesktop.DBus"
# KWin gives a call up after 25 s.
_POLL_SECONDS = 20


class KwinLink(ShellLink):
    def __init__(self, side: SideThread, kwin_pid: int) -> None:
        super().__init__(side, "KWin")
        self.has_opengl = self._is_locked = False
        self._kwin_pid, self._kwin_name = kwin_pid, ""
        self._plugin = f"deskhand-{os.getpid()}"
        self._bus: MessageBus
        self._unsent: list[bytes] = []
        # The script's call for more requests, and the timer that answers it if there are none.
        self._poll: tuple[Message, asyncio.TimerHandle] | None = None

    async def open(self) -> bool:
        """False if this KWin does not run the script, as those of Plasma 5 do not."""
        with ignoring(OSError, EOFError, DeskhandError, TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._load()
            with ignoring_codes("needs_person"):
                await self._ask("list", ([],))
            return True
        await self._unload()
        return False

    def close(self) -> None:
        self.side.run(self._unload())

    async def refuse_picture(self, window: Window) -> NoReturn:
        """Its portal would ask the person to share the window, and then fail."""
        raise DeskhandError(
            "unsupported",
            "KWin is drawing without OpenGL, and so gives no picture of a Wayland window.",
            "Use the tree, or quit the app and start it with launch_app, which uses Xwayland.",
        )

    async def _load(self) -> None:
        self._bus = await MessageBus(session_address()).connect()
        self._bus.add_message_handler(self._receive)
        owner = await self._call(_BUS, "/", f"{_BUS}.GetNameOwner", _KWIN)
        if await self._call(_BUS, "/", f"{_BUS}.GetConnectionUnixProcessID", owner) != self._kwin_pid:
            raise OSError("another KWin has the name")
        self._kwin_name = owner
        drawing = "org.freedesktop.DBus.Properties.Get", "org.kde.kwin.Compositing", "compositingType"
        self.has_opengl = (await self._call(owner, "/Compositor", *drawing)).value.startswith("gl")
        await self._call(_BUS, "/", f"{_BUS}.AddMatch", f"type='signal',sender='{owner}',path='/ScreenSaver'")
        # It may run without a lock screen.
        with ignoring(OSError):
            self._is_locked = await self._call(owner, "/ScreenSaver", "org.freedesktop.ScreenSaver.GetActive")
        # KWin's scripts cannot import.
        keeper = (compositors.FOLDER / "keeper.js").read_text().replace("\nexport ", "\n")
        names = f"const DAEMON = {json.dumps(self._bus.unique_name)}, PLUGIN = {json.dumps(self._plugin)};"
        file = paths.runtime_dir() / f"{self._plugin}.js"
        atomic.write(file, "\n".join([names, keeper, (compositors.FOLDER / "kwin.js").read_text()]))
        try:
            await self._call(owner, "/Scripting", "org.kde.kwin.Scripting.loadScript", str(file), self._plugin)
            # KWin may give two scripts one number, so this runs whichever are not running.
            await self._call(owner, "/Scripting", "org.kde.kwin.Scripting.start")
            while self._poll is None:
                await asyncio.sleep(0.005)
        finally:
            file.unlink()

    async def _unload(self) -> None:
        with ignoring(OSError, EOFError):
            if self._kwin_name:
                await self._call(self._kwin_name, "/Scripting", "org.kde.kwin.Scripting.unloadScript", self._plugin)

    async def _call(self, name: str, path: str, method: str, *texts: str) -> Any:
        interface, _, member = method.rpartition(".")
        reply = await self._bus.call(Message(name, path, interface, member, signature="s" * len(texts), body=[*texts]))
        if reply.message_type is MessageType.ERROR:
            raise OSError(reply.error_name)
        return reply.body[0] if reply.body else None

    async def _ask(self, name: str, values: tuple[object, ...]) -> Any:
        """Under the lock screen a window still counts as active, while keys go to the password field."""
        if self._is_locked and name not in ("release", "takeBack"):
            raise DeskhandError(*REFUSALS["locked"])
        return await super()._ask(name, values)

    async def _send(self, request: bytes) -> None:
        self._unsent.append(request)
        self._answer_poll()

    def _receive(self, message: Message) -> Message | bool:
        if message.sender != self._kwin_name:
            return False
        if message.member in ("AboutToLock", "ActiveChanged"):
            self._is_locked = message.member == "AboutToLock" or bool(message.body[0])
            if self._is_locked:
                self._announce("locked")
        if message.message_type is not MessageType.METHOD_CALL:
            return False
        if message.member == "Tell":
            self._hear(message.body[0])
            return Message.new_method_return(message)
        self._poll = message, asyncio.get_running_loop().call_later(_POLL_SECONDS, self._answer_poll)
        if self._unsent:
            self._answer_poll()
        return True

    def _answer_poll(self) -> None:
        if self._poll:
            (message, timer), self._poll = self._poll, None
            requests, self._unsent = b",".join(self._unsent).decode(), []
            timer.cancel()
            self._bus.send(Message.new_method_return(message, "s", [f"[{requests}]"]))
