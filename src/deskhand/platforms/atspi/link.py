"""One D-Bus connection that overlaps its calls, bounds them, and notices when the other side falls silent."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from dbus_fast import AuthError, DBusError, InvalidAddressError, Message, MessageType, Variant
from dbus_fast.aio import MessageBus

from deskhand.model.limits import APP_SILENCE_SECONDS
from deskhand.platforms.linux.bus_peers import pid_at_other_end

# dbus-fast drops the connection when the socket's buffer fills, which a few hundred small calls can do.
_IN_FLIGHT = 64
_GONE = {f"org.freedesktop.DBus.Error.{name}" for name in ("ServiceUnknown", "NoReply", "Disconnected")}


class SilentError(Exception):
    """The other side is there, but does not answer."""


class GoneError(Exception):
    """The other side has left, or the connection has."""


class Ref(NamedTuple):
    """An object, as AT-SPI names it."""

    bus: str
    path: str


class Call(NamedTuple):
    ref: Ref
    interface: str
    member: str
    signature: str = ""
    body: Sequence[Any] = ()


class Asker(Protocol):
    async def many(self, batch: Sequence[Call], /) -> list[Any]: ...

    async def one(self, call: Call) -> Any: ...


@dataclass(slots=True)
class _Batch:
    results: list[Any]
    awaited: int
    done: asyncio.Future[None]


class Link:
    def __init__(self, bus: MessageBus) -> None:
        self.closed = False
        self.on_signal: Callable[[Ref], None] | None = None
        self._bus = bus
        self._loop = asyncio.get_running_loop()
        self._queued: deque[tuple[_Batch, int, Call]] = deque()
        self._sent: dict[int, tuple[_Batch, int]] = {}
        self._heard_at = 0.0
        self._watchdog: asyncio.TimerHandle | None = None
        bus.add_message_handler(self._hear)
        self._watcher = asyncio.ensure_future(self._notice_disconnect())

    @classmethod
    async def open(cls, address: str) -> Link:
        try:
            async with asyncio.timeout(APP_SILENCE_SECONDS):
                return cls(await MessageBus(bus_address=address).connect())
        except TimeoutError:
            raise SilentError from None
        except (OSError, EOFError, AuthError, DBusError, InvalidAddressError) as error:
            raise GoneError(str(error)) from None

    @property
    def peer_pid(self) -> int | None:
        return pid_at_other_end(self._bus._sock) if self._bus.connected and self._bus._sock else None

    async def many(self, calls: Sequence[Call]) -> list[Any]:
        """Each call's result, in order. A call that the object rejects gives None."""
        if self.closed:
            raise GoneError
        if not calls:
            return []
        batch = _Batch([None] * len(calls), len(calls), self._loop.create_future())
        self._queued.extend((batch, index, call) for index, call in enumerate(calls))
        if not self._sent:
            self._heard_at = self._loop.time()
        self._watchdog = self._watchdog or self._loop.call_later(APP_SILENCE_SECONDS, self._check_silence)
        self._send_more()
        await batch.done
        return batch.results

    async def one(self, call: Call) -> Any:
        return (await self.many([call]))[0]

    def stop_waiting(self) -> None:
        """Gives up on the answers that are due, so that their silence does not close the connection."""
        self._sent.clear()

    def close(self, reason: type[Exception] = GoneError) -> None:
        if self.closed:
            return
        self.closed = True
        for batch in [each[0] for each in self._sent.values()] + [each[0] for each in self._queued]:
            if not batch.done.done():
                batch.done.set_exception(reason())
        self._sent.clear()
        self._queued.clear()
        if self._bus.connected:
            self._bus.disconnect()

    def _send_more(self) -> None:
        while self._queued and len(self._sent) < _IN_FLIGHT and self._bus.connected:
            batch, index, (ref, interface, member, signature, body) = self._queued.popleft()
            if batch.done.done():
                continue
            serial = self._bus.next_serial()
            self._sent[serial] = batch, index
            message = Message(
                ref.bus,
                ref.path,
                interface,
                member,
                signature=signature,
                body=list(body),
                serial=serial,
                validate=False,
            )
            try:
                written = self._bus.send(message)
            except OSError:
                # The other side has just gone, and dbus-fast went on to use the socket that it had closed for that.
                written = (self._bus._writer and self._bus._writer.fut) or self._loop.create_future()
            # A failed write also ends the connection, which is where it is reported.
            if written.done():
                written.exception()

    def _hear(self, message: Message) -> bool:
        waiting = self._sent.pop(message.reply_serial, None)
        if waiting is None:
            if self.on_signal and message.message_type is MessageType.SIGNAL:
                self.on_signal(Ref(message.sender or "", message.path or ""))
            return False
        self._heard_at = self._loop.time()
        batch, index = waiting
        if not batch.done.done():
            if message.message_type is MessageType.METHOD_RETURN:
                batch.results[index] = _unwrap(message.body)
            batch.awaited -= 1
            if message.error_name in _GONE:
                batch.done.set_exception(GoneError())
            elif not batch.awaited:
                batch.done.set_result(None)
        # In bursts, so that both sides wake less often.
        if len(self._sent) <= _IN_FLIGHT // 2:
            self._send_more()
        return True

    def _check_silence(self) -> None:
        self._watchdog = None
        if not self._sent:
            return
        left = self._heard_at + APP_SILENCE_SECONDS - self._loop.time()
        if left > 0:
            self._watchdog = self._loop.call_later(left, self._check_silence)
        else:
            self.close(SilentError)

    async def _notice_disconnect(self) -> None:
        # However the connection ends, the callers that wait on it hear the same.
        await asyncio.gather(self._bus.wait_for_disconnect(), return_exceptions=True)
        self.close()


def _unwrap(body: list[Any]) -> Any:
    if len(body) != 1:
        return body or True
    return body[0].value if type(body[0]) is Variant else body[0]
