"""Server-sent events. Each subscriber follows the store at its own pace, so none has a queue or holds up another."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
from aiohttp import web

from whisk_schemas.summary import Event
from whisk_services import metrics
from whisk_services.server.limits import Allowance, Limits
from whisk_services.server.parameters import stream_of, whole_number
from whisk_services.store import Store
from whisk_services.store.layout import LAST_SEQ

KEEP_ALIVE_SECONDS = 15


@dataclass(frozen=True)
class News:
    """A stream at one moment, encoded once for all its subscribers."""

    summary: bytes | None
    after: int  # `events` holds those after this number, up to `last`
    last: int
    events: bytes


@dataclass
class Channel:
    subscribers: set[asyncio.Event] = field(default_factory=set)
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)
    news: News | None = None
    commits: int = 0
    commits_read: int = -1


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
                channel.commits += 1
                for subscriber in channel.subscribers:
                    subscriber.set()

    async def subscribe(self, request: web.Request) -> web.StreamResponse:
        stream = stream_of(request)
        resume = request.headers.get("Last-Event-ID") or request.query.get("after")
        after = whole_number("the event to resume after", resume, 0, LAST_SEQ) if resume else None
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
        with self._places.take(), metrics.SUBSCRIBERS.track_inprogress():
            channel = self._channels.setdefault(stream, Channel())
            handler, woken = asyncio.current_task(), asyncio.Event()
            assert handler
            self._handlers.add(handler)
            channel.subscribers.add(woken)
            try:
                await response.prepare(request)
                async for message in self._messages(stream, channel, woken, after):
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

    async def _messages(
        self, stream: str, channel: Channel, woken: asyncio.Event, after: int | None
    ) -> AsyncIterator[bytes]:
        shown, opening = None, b"retry: 1000\n\n"
        while True:
            woken.clear()
            news = await self._latest(stream, channel)
            if after is None or after > news.last:
                after = news.last
            if after not in (news.after, news.last):
                news = await asyncio.to_thread(self._read, stream, after)
            message = opening
            if news.summary != shown:
                # The id lets a subscriber that has seen no theme event yet resume from here.
                name, data = (b"summary", news.summary) if news.summary else (b"dropped", _encode({"stream": stream}))
                message += b"event: %b\nid: %d\ndata: %b\n\n" % (name, after, data)
            if after < news.last:
                message += news.events
            shown, after, opening = news.summary, news.last, b""
            yield message or b": waiting\n\n"
            with suppress(TimeoutError):
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    await woken.wait()

    async def _latest(self, stream: str, channel: Channel) -> News:
        wanted = channel.commits
        async with channel.reading:
            if channel.news is None or channel.commits_read < wanted:
                commits = channel.commits
                channel.news = await asyncio.to_thread(self._read, stream, channel.news.last if channel.news else None)
                channel.commits_read = commits
            return channel.news

    def _read(self, stream: str, after: int | None) -> News:
        with self._store.read() as reader:
            summary, events = reader.summary_json(stream), reader.events(stream)
        last = events[-1].number if events else 0
        after = last if after is None else min(after, last)
        return News(summary, after, last, _frames(event for event in events if event.number > after))


_encode = msgspec.json.encode


def _frames(events: Iterable[Event]) -> bytes:
    return b"".join(b"event: theme\nid: %d\ndata: %b\n\n" % (event.number, _encode(event)) for event in events)
