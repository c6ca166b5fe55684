"""The routes that change a stream. They check a request and hand it to the backend."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from typing import IO, Any, TypeVar, cast

import msgspec
from aiohttp import web
from msgspec.structs import replace

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import MAX_ID_CHARACTERS, MAX_TEXT_CHARACTERS, Drop, Rejection, Remove, Texts
from whisk_services.readers import ReadOptions, read_json_lines, read_mappings, read_upload
from whisk_services.readers.limits import BATCH_TEXTS, TOO_LONG
from whisk_services.server import bodies
from whisk_services.server.backend import Added, Backend, BusyError, TooLargeError
from whisk_services.server.limits import MAX_STEERING_BYTES, Allowance, Limits
from whisk_services.server.messages import Done, Steering, reply
from whisk_services.server.notes import next_batch
from whisk_services.server.parameters import read_options, stream_of
from whisk_services.server.steering import checked_steer
from whisk_services.store import StorageError, Store
from whisk_services.store.database import NOT_STORED
from whisk_services.store.reading import no_text

T = TypeVar("T")


class Edits:
    def __init__(self, store: Store, backend: Backend, limits: Limits) -> None:
        self._store = store
        self._backend = backend
        self._limits = limits
        self._parsers = ThreadPoolExecutor(2 + limits.uploads, "whisk-parse")
        self._waiting = Allowance(limits.waiting_bytes, "too many texts are waiting to be stored; try again shortly")
        self._uploads = Allowance(limits.uploads, f"{limits.uploads} files are being read; try again shortly")
        self._founding: Counter[str] = Counter()

    async def close(self, _: web.Application) -> None:
        self._parsers.shutdown(wait=False, cancel_futures=True)

    async def _parse(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._parsers.submit(work))

    def _reply(self, message: Added | Done) -> web.Response:
        return reply(message, 200 if self._backend.immediate else 202)

    @asynccontextmanager
    async def _body(self, request: web.Request, limit: int, hint: str = "") -> AsyncIterator[bytes]:
        with ExitStack() as held:
            parts = []
            async for chunk in bodies.chunks(request, request.content.read, limit, self._limits.patience, hint):
                held.enter_context(self._waiting.take(len(chunk)))
                parts.append(chunk)
            yield b"".join(parts)

    @asynccontextmanager
    async def _room_for(self, stream: str) -> AsyncIterator[None]:
        """Hold a place for a stream that is new, so that requests side by side cannot pass the limit."""
        if await self._store.ask(lambda reader: reader.version(stream)) is not None:
            yield
            return
        self._founding[stream] += 1
        try:
            founding = list(self._founding)
            if await self._store.ask(lambda reader: reader.stream_count(founding)) > self._limits.streams:
                raise BusyError(f"the server has its most streams, {self._limits.streams}; delete one first")
            yield
        finally:
            self._founding -= {stream: 1}

    async def add(self, request: web.Request) -> web.Response:
        if bodies.is_form(request):
            return await self.upload(request)
        stream = stream_of(request)
        hint = "; send it in parts, or as a file to /streams/STREAM/files"
        async with self._body(request, self._limits.body_bytes, hint) as body, self._room_for(stream):
            batches = await self._parse(lambda: read_json_lines(body, ReadOptions(stream=stream), "body"))
            _require_a_text(batches)
            return self._reply(await self._backend.add(_joined(batches)))

    async def replace(self, request: web.Request) -> web.Response:
        stream, text_id = stream_of(request), request.match_info["id"]
        if len(text_id) > MAX_ID_CHARACTERS:
            raise TooLargeError(f"an id has at most {MAX_ID_CHARACTERS:,} characters")
        async with self._body(request, self._limits.body_bytes) as body, self._room_for(stream):
            batches = await self._parse(lambda: _one_text(body, stream, text_id))
            _require_a_text(batches)
            return self._reply(await self._backend.add([replace(batch, replace=True) for batch in batches]))

    async def upload(self, request: web.Request) -> web.Response:
        options = read_options(request)
        name, read = request.query.get("name"), cast(bodies.Read, request.content.read)
        if bodies.is_form(request):
            part = await bodies.form_file(request, self._limits.patience)
            name, read = name or part.filename, part.read_chunk
        if not name:
            raise WhiskError("give the file's name, as in ?name=comments.csv")
        with ExitStack() as held:
            held.enter_context(self._uploads.take())
            try:
                file = held.enter_context(tempfile.TemporaryFile(buffering=0, dir=self._store.path.parent))
                async for chunk in bodies.chunks(request, read, self._limits.file_bytes, self._limits.patience):
                    await asyncio.to_thread(_append, file, chunk)
            except ConnectionError:
                raise
            except OSError as error:
                raise StorageError(f"{NOT_STORED}: {error}") from None
            # A file that has arrived is read to its end, even if its sender has left.
            reading = asyncio.create_task(self._add_file(file, name, options, held.pop_all()))
        return self._reply(await asyncio.shield(reading))

    async def _add_file(self, file: IO[bytes], name: str, options: ReadOptions, held: ExitStack) -> Added:
        total = Added()
        with held, open(file.fileno(), "rb", closefd=False) as content:
            content.seek(0)
            batches = read_upload(content, name, options)
            try:
                while batch := await self._parse(lambda: next_batch(batches, total.notes)):
                    async with self._room_for(batch.stream):
                        total.include(await self._backend.add([batch]))
                    if batch.stream not in total.streams:
                        total.streams.append(batch.stream)
            except WhiskError as error:
                if total.accepted:
                    raise type(error)(f"after the first {total.accepted:,} texts were stored: {error}") from None
                raise
        if not total.accepted and not total.rejected:
            raise WhiskError(f"{name} holds no texts")
        return total

    async def remove(self, request: web.Request) -> web.Response:
        stream = stream_of(request)
        ids = [request.match_info["id"]] if "id" in request.match_info else request.query.getall("id", [])
        if not ids:
            raise WhiskError("name the texts to delete, as in ?id=a&id=b")
        found = await self._store.ask(lambda reader: reader.find(stream, ids))
        if missing := [each for each in ids if each not in found]:
            raise no_text(stream, missing[0])
        await self._backend.change(Remove(stream, ids))
        return self._reply(Done())

    async def drop(self, request: web.Request) -> web.Response:
        stream = stream_of(request)
        await self._store.ask(lambda reader: reader.require(stream))
        await self._backend.change(Drop(stream))
        return self._reply(Done())

    async def steer(self, request: web.Request) -> web.Response:
        stream = stream_of(request)
        async with self._body(request, MAX_STEERING_BYTES) as body:
            steering = _decode(body, Steering)
        await self._backend.change(await self._store.ask(lambda reader: checked_steer(reader, stream, steering)))
        return self._reply(Done())


def _append(file: IO[bytes], chunk: bytes) -> None:
    rest = memoryview(chunk)
    while rest:
        rest = rest[file.write(rest) :]


def _decode(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise WhiskError(f"the body cannot be used: {error}") from None


def _one_text(body: bytes, stream: str, text_id: str) -> list[Texts]:
    return read_mappings(
        [_decode(body, dict[str, Any]) | {"id": text_id}], ReadOptions(stream=stream), lambda _: "body"
    )


def _joined(batches: list[Texts]) -> list[Texts]:
    """The readers may cut even a short body in two, and each batch has a fixed cost."""
    texts = [text for batch in batches for text in batch.texts]
    if len(texts) > BATCH_TEXTS:
        return batches
    return [Texts(batches[0].stream, texts, [each for batch in batches for each in batch.rejected])]


def _require_a_text(batches: list[Texts]) -> None:
    """Bad lines among good ones are counted as rejected. A request with nothing good in it is a mistake."""
    texts = [text for batch in batches for text in batch.texts]
    if any(len(text.text) <= MAX_TEXT_CHARACTERS for text in texts):
        return
    rejection = next((each for batch in batches for each in batch.rejected), Rejection("the body is empty"))
    if texts or rejection.reason == TOO_LONG:
        raise TooLargeError(rejection.detail or f"a text has at most {MAX_TEXT_CHARACTERS:,} characters")
    raise WhiskError(f'{rejection.detail or rejection.reason}; send JSON such as {{"text": "Keep the night bus."}}')
