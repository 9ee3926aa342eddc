"""The accessibility bus: finding it, finding an app on it, and keeping one connection to each app."""

from __future__ import annotations

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from dbus_fast import Variant

from deskhand.model.checks import Check
from deskhand.model.debug import ignoring
from deskhand.platforms.atspi import calls, embedding
from deskhand.platforms.atspi.link import Call, GoneError, Link, Ref, SilentError
from deskhand.platforms.atspi.spent_links import SpentLinks
from deskhand.platforms.atspi.unlisted import Unlisted
from deskhand.platforms.linux import bus_peers

_DAEMON = Ref("org.freedesktop.DBus", "/org/freedesktop/DBus")
_LAUNCHER = Ref("org.a11y.Bus", "/org/a11y/bus")
_EVENT_REGISTRY = Ref("org.a11y.atspi.Registry", "/org/a11y/atspi/registry")
_IS_ENABLED = Call(_LAUNCHER, calls.PROPERTIES, "Get", "ss", ("org.a11y.Status", "IsEnabled"))
_ASIDE_SECONDS, _REGISTERING_SECONDS = 0.25, 0.7
BUS_REMEDY = "sudo apt-get install at-spi2-core, then log in again (or use `deskhand desktop start NAME`)"
ENABLE_COMMAND = "busctl --user set-property org.a11y.Bus /org/a11y/bus org.a11y.Status IsEnabled b true"


class NoBusError(Exception):
    """This desktop has no accessibility bus."""


class _Direct(NamedTuple):
    """An app's own socket, and the processes that may answer on it."""

    address: str
    pids: list[int]

    async def open(self) -> Link | None:
        with ignoring(GoneError):
            link = await Link.open(self.address)
            # The app may name another's socket, and two copies of a Flatpak may give theirs one name.
            if link.peer_pid in self.pids:
                return link
            link.close()
        return None


class Bus:
    def __init__(self, published_address: Callable[[], str]) -> None:
        self._published_address = published_address
        self._address = ""
        self._main: Link | None = None
        self._opening = asyncio.Lock()
        # Only once, so that the person can turn it off again.
        self._has_switched_on = False
        # Counts reconnections, since names on a restarted bus mean different apps.
        self.generation = 0
        self._peers = bus_peers.BusPeers()
        # One connection per app, so that a stuck app holds up no other.
        self._links: dict[str, asyncio.Task[Link]] = {}
        self._direct: dict[str, _Direct] = {}
        self._spent: defaultdict[str, SpentLinks] = defaultdict(SpentLinks)
        self._listening: WeakKeyDictionary[Link, str] = WeakKeyDictionary()
        self._paused_until: dict[str, float] = {}
        self._unlisted: dict[str, Unlisted] = {}

    async def applications(self, pid: int) -> list[Ref]:
        """The roots that a process has registered. Qt may register an empty one beside the real one."""
        return [root for root in await self.registered() if self._peers.may_be_of(root.bus, pid)]

    async def registered(self) -> dict[Ref, int | None]:
        """Every app's root, and its pid: that of the app behind a Flatpak's proxy, and zero behind any other."""
        main = await self.connect()
        if not self._has_switched_on:
            self._has_switched_on = True
            await _switch_on()
        roots = calls.to_refs(await main.one(calls.method(calls.REGISTRY, "Accessible.GetChildren")))
        new = [root.bus for root in roots if root.bus not in self._peers]
        pids = await main.many([_pid_call(name) for name in new])
        names = {root.bus for root in roots}
        self._peers.update(names, dict(zip(new, pids, strict=True)))
        for departed in self._links.keys() - names:
            self._forget(departed)
        return {root: self._peers.owner(root.bus) for root in roots}

    async def many(self, batch: Sequence[Call]) -> list[Any]:
        names = {call.ref.bus for call in batch}
        if len(names) == 1:
            return await self._confined(await (await self._link(*names)).many(batch), *names)
        # A web view may hang its own process's tree inside the window's.
        answers = {name: iter(await self.many([call for call in batch if call.ref.bus == name])) for name in names}
        return [next(answers[call.ref.bus]) for call in batch]

    async def one(self, call: Call) -> Any:
        return (await self.many([call]))[0]

    async def aside(self, call: Call) -> Any:
        """Makes the call on a connection of its own, which the app may then block without going silent on ours."""
        name = call.ref.bus
        usual = await self._link(name)
        direct, windows = self._direct.get(name), set()
        if direct:
            windows = set(calls.to_refs(await usual.one(_windows_call(name))))
            self._spent[name].close_finished(windows)
        link = (direct and await direct.open()) or await Link.open(self._address)
        try:
            return await asyncio.wait_for(link.one(call), _ASIDE_SECONDS)
        except TimeoutError:
            # Qt answers only when the dialog that the action opened has closed.
            return True
        finally:
            if direct:
                self._spent[name].keep(link, windows)
            else:
                link.close()

    async def listen_to(self, name: str, on_event: Callable[[Ref], None]) -> Link:
        """Has the app tell of changes to its objects, until the connection that this returns is closed."""
        link = await Link.open(self._address)
        self._listening[link] = name
        try:
            if self.is_paused(name):
                raise GoneError
            rule = f"type='signal',sender='{name}',interface='org.a11y.atspi.Event.Object'"
            register = Call(_EVENT_REGISTRY, _EVENT_REGISTRY.bus, "RegisterEvent", "sass", ("object:", [], name))
            match = Call(_DAEMON, _DAEMON.bus, "AddMatch", "s", [rule])
            # Before at-spi2-core 2.46 a listener cannot name its app, and so all of them send their events.
            if not (await link.many([match, register]))[1]:
                await link.one(register._replace(signature="s", body=["object:"]))
        except BaseException:
            link.close()
            raise
        link.on_signal = on_event
        return link

    def unlisted(self, name: str) -> Unlisted:
        return self._unlisted.get(name) or self._unlisted.setdefault(name, Unlisted(self, name))

    def is_paused(self, name: str) -> bool:
        return time.monotonic() < self._paused_until.get(name, 0)

    def pause_listening(self, name: str, seconds: float) -> None:
        """Ends every listener to that app, and allows no new one for so long."""
        self._paused_until[name] = max(time.monotonic() + seconds, self._paused_until.get(name, 0))
        for link in [link for link, app in self._listening.items() if app == name]:
            link.close()

    async def connect(self) -> Link:
        async with self._opening:
            if self._main is None or self._main.closed:
                self._main = await self._open_main()
            return self._main

    async def checks(self) -> list[Check]:
        try:
            await (await self.connect()).one(calls.get(calls.REGISTRY, "Accessible.ChildCount"))
        except (NoBusError, GoneError):
            return [Check("accessibility bus", False, "there is none, so no window has a tree", BUS_REMEDY)]
        except SilentError:
            return [Check("accessibility bus", False, "its registry does not answer", "log out and in again")]
        enabled, detail = await _ask_launcher(_IS_ENABLED), "on"
        if enabled is False and not self._has_switched_on:
            enabled, detail = True, "off, and Deskhand turns it on when it first reads an app"
        elif not enabled:
            detail = "off, so Qt apps and Firefox have no tree unless launch_app started them"
        return [
            Check("accessibility bus", True, "answering"),
            Check("accessibility", bool(enabled), detail, f"{ENABLE_COMMAND}, then restart Firefox"),
        ]

    async def _confined(self, answers: list[Any], host: str) -> list[Any]:
        others = {name for each in answers for name in embedding.names_in(each)} - {host, ""}
        foreign = {name for name in others if not await self._is_part_of(name, host)}
        return [embedding.without(each, foreign.__contains__) for each in answers] if foreign else answers

    async def _is_part_of(self, name: str, host: str) -> bool:
        peer, host_peer = await (await self.connect()).many([_pid_call(name), _pid_call(host)])
        if not (peer and host_peer):
            return False
        if peer == host_peer:
            return True
        # What has windows of its own is an app, whoever started it.
        return embedding.is_helper(peer, host_peer) and not await (await self._link(name)).one(_windows_call(name))

    async def _open_main(self) -> Link:
        for address in (os.environ.get("AT_SPI_BUS_ADDRESS", ""), self._published_address(), None):
            if address is None:
                address = await _ask_launcher(Call(_LAUNCHER, "org.a11y.Bus", "GetAddress"))
            try:
                link = await Link.open(address) if address else None
            except GoneError:
                continue
            if link:
                if address != self._address:
                    self._start_afresh(address)
                return link
        raise NoBusError

    def _start_afresh(self, address: str) -> None:
        self._address = address
        self.generation += 1
        self._peers = bus_peers.BusPeers()
        for name in list(self._links):
            self._forget(name)

    def _forget(self, name: str) -> None:
        opening = self._links.pop(name)
        self._direct.pop(name, None)
        self._spent.pop(name, SpentLinks()).close_finished()
        self._paused_until.pop(name, None)
        self._unlisted.pop(name, None)
        if opening.done() and not opening.exception():
            opening.result().close()

    async def _link(self, name: str) -> Link:
        opening = self._links.get(name)
        if opening is None or (opening.done() and (opening.exception() or opening.result().closed)):
            opening = self._links[name] = asyncio.ensure_future(self._open_app(name))
        return opening.result() if opening.done() else await asyncio.shield(opening)

    async def _open_app(self, name: str) -> Link:
        through_bus = await Link.open(self._address)
        try:
            peer, address = await through_bus.many(
                [_pid_call(name), calls.method(Ref(name, calls.ROOT_PATH), "Application.GetApplicationBusAddress")]
            )
        except GoneError:
            through_bus.close()
            raise
        # The app chooses this address, so only a local socket is followed.
        if peer and isinstance(address, str) and address.startswith("unix:") and ";" not in address:
            pids = bus_peers.behind(peer) or [peer]
            # The path is one in the app's own root, which in a sandbox is not ours.
            direct = _Direct(address.replace("unix:path=", f"unix:path=/proc/{pids[0]}/root", 1), pids)
            if link := await direct.open():
                through_bus.close()
                self._direct[name] = direct
                return link
        return through_bus


def _pid_call(name: str) -> Call:
    return Call(_DAEMON, _DAEMON.bus, "GetConnectionUnixProcessID", "s", [name])


def _windows_call(name: str) -> Call:
    return calls.method(Ref(name, calls.ROOT_PATH), "Accessible.GetChildren")


def session_address() -> str:
    return os.environ.get("DBUS_SESSION_BUS_ADDRESS", f"unix:path=/run/user/{os.getuid()}/bus")


async def _switch_on() -> None:
    """Running Qt apps then publish their trees. Its sibling ScreenReaderEnabled would start Orca."""
    turn_on = _IS_ENABLED._replace(member="Set", signature="ssv", body=(*_IS_ENABLED.body, Variant("b", True)))
    if await _ask_launcher(_IS_ENABLED) is False and await _ask_launcher(turn_on):
        await asyncio.sleep(_REGISTERING_SECONDS)


async def _ask_launcher(call: Call) -> Any:
    try:
        session = await Link.open(session_address())
        try:
            return await session.one(call)
        finally:
            session.close()
    except (GoneError, SilentError):
        return None
