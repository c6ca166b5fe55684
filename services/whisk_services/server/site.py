"""The routes that are about the server itself: its page, description, metrics and health."""

import asyncio
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from whisk_schemas.summary import Event, Summary
from whisk_services import metrics
from whisk_services.server import messages
from whisk_services.server.access import Access, sign_in
from whisk_services.server.backend import Added, Backend, UnavailableError
from whisk_services.server.messages import Done, reply
from whisk_services.store import Store

PAGE_FOLDER = Path(__file__).parent.parent / "page"
PAGE_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class Site:
    def __init__(self, store: Store, backend: Backend, access: Access) -> None:
        self._store = store
        self._backend = backend
        self._access = access

    async def page(self, request: web.Request) -> web.StreamResponse:
        return sign_in(request, self._access) if "token" in request.query else _page_file("index.html")

    async def page_file(self, request: web.Request) -> web.StreamResponse:
        return _page_file(request.match_info["name"])

    async def description(self, _: web.Request) -> web.Response:
        return reply(openapi())

    async def health(self, _: web.Request) -> web.Response:
        if problem := self._backend.problem():
            raise UnavailableError(problem)
        return reply(Done())

    async def metrics(self, _: web.Request) -> web.Response:
        return web.Response(body=await asyncio.to_thread(self._measure), headers={"Content-Type": CONTENT_TYPE_LATEST})

    def _measure(self) -> bytes:
        with self._store.read() as reader:
            streams = reader.streams()
        metrics.STREAMS.set(len(streams))
        metrics.THEMES.set(sum(stream.themes for stream in streams))
        metrics.STATE_BYTES.labels("store").set(self._store.size())
        return generate_latest()


def _page_file(name: str) -> web.FileResponse:
    path = PAGE_FOLDER / name
    if path.suffix not in PAGE_TYPES or not path.is_file():
        raise web.HTTPNotFound
    return web.FileResponse(path, headers={"Content-Type": f"{PAGE_TYPES[path.suffix]}; charset=utf-8"})


@cache
def openapi() -> dict[str, Any]:
    """The written paths, with schemas made from the types that the routes really use."""
    document = msgspec.json.decode(Path(__file__).with_name("openapi.json").read_bytes())
    kinds = [Added, Event, Summary, *messages.ALL]
    _, document["components"]["schemas"] = msgspec.json.schema_components(
        kinds, ref_template="#/components/schemas/{name}"
    )
    return document
