"""Server-sent events. Each subscriber follows the store at its own pace, so none has a queue or holds up another."""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec
from aiohttp import web

from whisk_services import metrics
from whisk_services.server.limits import Allowance, Limits
from whisk_services.server.parameters import stream_of, whole_number
from whisk_services.store import Reader, Store
from whisk_services.store.layout import LAST_SEQ

KEEP_ALIVE_SECONDS = 15


class Channel:
    """A stream's latest summary and events, read and encoded once for all its subscribers."""

    def __init__(self, store: Store, stream: str) -> None:
        self._store = store
        self._stream = stream
        self.subscribers: set[asyncio.Event] = set()
        self._summary: bytes | None = None
        self._numbers: list[int] = []
        self._frames: list[bytes] = []
        self._behind = True
        self._reading = asyncio.create_task(self._catch_up())

    def refresh(self) -> None:
        self._behind = True
        if self._reading.done():
            self._reading = asyncio.create_task(self._catch_up())

    async def _catch_up(self) -> None:
        while self._behind:
            self._behind = False
            self._summary, self._numbers, self._frames = await self._store.ask(self._read)
            for subscriber in self.subscribers:
                subscriber.set()

    def _read(self, reader: Reader) -> tuple[bytes | None, list[int], list[bytes]]:
        events = reader.events(self._stream)
        frames = [_frame(b"theme", event.number, msgspec.json.encode(event)) for event in events]
        return reader.summary_json(self._stream), [event.number for event in events], frames

    async def messages(self, woken: asyncio.Event, after: int | None) -> AsyncIterator[bytes]:
        """What one subscriber has not seen yet, each time that it is ready for more."""
        if not self._reading.done():
            await woken.wait()
        shown, message = None, b"retry: 1000\n\n"
        while True:
            woken.clear()
            last = self._numbers[-1] if self._numbers else 0
            after = last if after is None else min(after, last)
            # A summary has an id too, so that a subscriber that has seen no theme event can resume.
            if self._summary is None and shown is not None:
                message += _frame(b"dropped", after, msgspec.json.encode({"stream": self._stream}))
            elif self._summary is not None and self._summary != shown:
                message += _frame(b"summary", after, self._summary)
            message += b"".join(self._frames[bisect_right(self._numbers, after) :])
            shown, after = self._summary, last
            yield message or b": waiting\n\n"
            message = b""
            with suppress(TimeoutError):
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    await woken.wait()


def _frame(name: bytes, number: int, data: bytes) -> bytes:
    return b"event: %b\nid: %d\ndata: %b\n\n" % (name, number, data)


class Feed:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._patience = limits.patience
        self._places = Allowance(limits.subscribers, f"the server has its most subscribers, {limits.subscribers}")
        self._channels: dict[str, Channel] = {}
        self._handlers: set[asyncio.Task] = set()

    async def follow_store(self, _: web.Application) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()

        def watcher(streams: set[str]) -> None:
            loop.call_soon_threadsafe(self._wake, streams)

        self._store.watch(watcher)
        yield
        self._store.unwatch(watcher)

    async def close(self, _: web.Application) -> None:
        for handler in self._handlers:
            handler.cancel()

    def _wake(self, streams: set[str]) -> None:
        for stream in streams:
            if channel := self._channels.get(stream):
                channel.refresh()

    async def subscribe(self, request: web.Request) -> web.StreamResponse:
        stream = stream_of(request)
        resume = request.headers.get("Last-Event-ID") or request.query.get("after")
        after = whole_number("the event to resume after", resume, 0, LAST_SEQ) if resume else None
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
        with self._places.take(), metrics.SUBSCRIBERS.track_inprogress():
            channel = self._channels[stream] = self._channels.get(stream) or Channel(self._store, stream)
            handler, woken = asyncio.current_task(), asyncio.Event()
            assert handler
            self._handlers.add(handler)
            channel.subscribers.add(woken)
            try:
                await response.prepare(request)
                async for message in channel.messages(woken, after):
                    async with asyncio.timeout(self._patience):
                        await response.write(message)
            except (TimeoutError, ConnectionError):
                if request.transport:
                    request.transport.abort()
            finally:
                self._handlers.remove(handler)
                channel.subscribers.remove(woken)
                if not channel.subscribers:
                    del self._channels[stream]
        return response
