"""The routes, what every answer has in common, and listening."""

import asyncio
import errno
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from whisk_schemas.errors import NotFoundError, WhiskError
from whisk_services import metrics
from whisk_services.server.access import Access, check_site, check_token
from whisk_services.server.backend import Backend, BusyError, TooLargeError, UnavailableError
from whisk_services.server.edits import Edits
from whisk_services.server.feed import Feed
from whisk_services.server.limits import Limits
from whisk_services.server.messages import Failure, reply
from whisk_services.server.site import Site
from whisk_services.server.views import Views
from whisk_services.store import StorageError, Store

STATUSES = {NotFoundError: 404, TooLargeError: 413, BusyError: 429, UnavailableError: 503, StorageError: 507}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
SHUTDOWN_SECONDS = 10
LINE_BYTES = 32_768  # An id of 2,000 characters may take 12 bytes for each in an address.

log = logging.getLogger(__name__)


def make_app(store: Store, backend: Backend, access: Access, limits: Limits) -> web.Application:
    site, feed = Site(store, backend, access), Feed(store, limits)
    views, edits = Views(store, backend, limits), Edits(store, backend, limits)
    stream = "/streams/{stream:[^/]+}"
    text = stream + r"/texts/{id:[\s\S]+}"
    app = web.Application(middlewares=[_count, _explain, _guard(access)])
    app.add_routes(
        [
            web.get("/streams", views.streams),
            web.delete(stream, edits.drop),
            web.get(stream + "/summary", views.summary),
            web.get(stream + "/export", views.export),
            web.get(stream + "/fields", views.fields),
            web.get(stream + "/events", feed.subscribe, allow_head=False),
            web.post(stream + "/steering", edits.steer),
            web.post(stream + "/files", edits.upload),
            web.post(stream + "/texts", edits.add),
            web.get(stream + "/texts", views.texts),
            web.delete(stream + "/texts", edits.remove),
            web.get(text, views.text),
            web.put(text, edits.replace),
            web.delete(text, edits.remove),
            web.get("/metrics", site.metrics),
            web.get("/healthz", site.health, name="public-health"),
            web.get("/openapi.json", site.description),
            web.get("/", site.page, name="public-page"),
            web.get(r"/{name:[\w-]+\.\w+}", site.page_file, name="public-file"),
        ]
    )
    app.cleanup_ctx.append(feed.follow_store)
    app.on_shutdown.append(feed.close)
    app.on_cleanup.extend([views.close, edits.close])
    app.on_response_prepare.append(_add_headers)
    return app


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


def _guard(access: Access) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        check_site(request, access)
        if not (request.match_info.route.name or "").startswith("public-"):
            check_token(request, access)
        return await handler(request)

    return guard


@web.middleware
async def _explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Every failure is JSON with a sentence that is fit to show."""
    try:
        return await handler(request)
    except web.HTTPError as error:
        headers = {name: error.headers[name] for name in ("Allow", "WWW-Authenticate") if name in error.headers}
        return reply(Failure(error.text or error.reason), error.status, headers)
    except WhiskError as error:
        status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
        return reply(Failure(str(error)), status, {"Retry-After": "1"} if status in (429, 503) else None)
    except Exception:
        log.exception("could not answer %s %s", request.method, _route(request))
        return reply(Failure("whisk failed on this request; the server's log says why"), 500)


@web.middleware
async def _count(request: web.Request, handler: Handler) -> web.StreamResponse:
    response = await handler(request)
    route = _route(request)
    metrics.REQUESTS.labels(request.method if route else "", route, response.status).inc()
    return response


def _route(request: web.Request) -> str:
    resource = request.match_info.route.resource
    return resource.canonical if resource else ""


@asynccontextmanager
async def serving(
    store: Store, backend: Backend, access: Access, limits: Limits | None = None, *, any_port: bool = False
) -> AsyncIterator[str]:
    """Serve until the block ends, giving the server's address. With `any_port`, a busy port gives way to a free one."""
    runner = web.AppRunner(
        make_app(store, backend, access, limits or Limits()),
        access_log=None,  # Addresses hold searches, and the token once.
        handler_cancellation=True,
        shutdown_timeout=SHUTDOWN_SECONDS,
        max_line_size=LINE_BYTES,
    )
    await runner.setup()
    try:
        await _listen(runner, access.host, access.port, any_port)
        host = f"[{access.host}]" if ":" in access.host else access.host
        yield f"http://{host}:{runner.addresses[0][1]}"
    finally:
        await asyncio.shield(runner.cleanup())


async def _listen(runner: web.AppRunner, host: str, port: int, any_port: bool) -> None:
    try:
        await web.TCPSite(runner, host, port, backlog=1024).start()
    except OSError as error:
        if any_port and error.errno == errno.EADDRINUSE:
            return await _listen(runner, host, 0, any_port=False)
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise WhiskError(f"cannot listen on {host} port {port}: {cause}; choose another --port or --host") from None
