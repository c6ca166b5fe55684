"""Request bodies, read within their limits."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from whisk_schemas.errors import WhiskError
from whisk_services.server.backend import TooLargeError
from whisk_services.server.limits import MEGABYTE

Read = Callable[[int], Awaitable[bytes]]
_BROKEN = (HttpProcessingError, web.RequestPayloadError, ValueError, zlib.error)


def is_form(request: web.Request) -> bool:
    return request.content_type == "multipart/form-data"


async def form_file(request: web.Request, patience: float) -> BodyPartReader:
    """The file of a form, as `curl -F` sends it."""
    try:
        async with asyncio.timeout(patience):
            part = await (await request.multipart()).next()
    except _BROKEN as error:
        raise WhiskError(f"the form cannot be read: {error}") from None
    except TimeoutError:
        raise _stalled(patience) from None
    if not isinstance(part, BodyPartReader) or not part.filename:
        raise WhiskError("a form must hold one file and nothing else")
    return part


async def chunks(request: web.Request, read: Read, limit: int, patience: float, hint: str = "") -> AsyncIterator[bytes]:
    """Counts what arrives as well as what is declared, since a body may be chunked or compressed."""
    size = 0
    while max(size, request.content_length or 0) <= limit:
        try:
            async with asyncio.timeout(patience):
                chunk = await read(MEGABYTE)
        except _BROKEN as error:
            raise WhiskError(f"the body cannot be read: {error}") from None
        except TimeoutError:
            raise _stalled(patience) from None
        if not chunk:
            return
        size += len(chunk)
        if size <= limit:
            yield chunk
    raise TooLargeError(f"the body is over the limit of {limit / MEGABYTE:,g} MB{hint}")


def _stalled(patience: float) -> web.HTTPRequestTimeout:
    return web.HTTPRequestTimeout(text=f"no more of the body came for {patience:g} seconds")
