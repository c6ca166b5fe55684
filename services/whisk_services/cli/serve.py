"""`whisk serve`: the whole live service in one process."""

import argparse
import asyncio
import logging
import signal
import sys
from contextlib import suppress
from pathlib import Path

from whisk_schemas import wire
from whisk_schemas.errors import WhiskError
from whisk_schemas.settings import Settings
from whisk_services.allocator import reuse_freed_memory
from whisk_services.cli.flags import add_settings, check_graph_settings, settings_from
from whisk_services.server.access import Access, access_from, add_access_flags
from whisk_services.server.backend import Backend
from whisk_services.server.limits import Limits
from whisk_services.store import Store

SETTINGS_MARK = "settings"

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", type=Path, default=Path("whisk-data"), metavar="DIR", help="the data folder (default: whisk-data)"
    )
    add_access_flags(parser)
    for name in ("streams", "subscribers"):
        default = getattr(Limits, name)
        parser.add_argument(f"--max-{name}", type=int, default=default, metavar="N", help=f"default: {default}")
    parser.add_argument("--forget-settings", action="store_true", help="ignore the settings that the folder remembers")
    add_settings(parser)


def run(args: argparse.Namespace) -> None:
    access = access_from(args)
    if min(args.max_streams, args.max_subscribers) < 1:
        raise WhiskError("--max-streams and --max-subscribers must be at least 1")
    limits = Limits(streams=args.max_streams, subscribers=args.max_subscribers)
    _allow_open_files(limits.subscribers + 1024)
    reuse_freed_memory()
    sys.setswitchinterval(0.0005)  # An answer takes the interpreter's lock many times, and a tick holds it for long.
    with Store(args.data) as store:
        from whisk_services.server.embedded import Embedded, rehearse

        with store.read() as reader:
            remembered = None if args.forget_settings else reader.mark(SETTINGS_MARK)
        before = wire.decode(remembered, Settings) if remembered else Settings()
        settings = settings_from(args, before)
        if settings.graph_options != before.graph_options:
            check_graph_settings(settings)
        backend = Embedded(store, settings)  # Refuses settings that do not fit the stored streams.
        if wire.encode(settings) != remembered:
            if settings.encoder or settings.method != Settings().method:
                rehearse(settings)
            with store.write() as transaction:
                transaction.set_mark(SETTINGS_MARK, wire.encode(settings))
        with backend:
            asyncio.run(_serve(store, backend, access, limits))


async def _serve(store: Store, backend: Backend, access: Access, limits: Limits) -> None:
    from whisk_services.server.app import serving

    stop = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has only Ctrl-C.
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with serving(store, backend, access, limits) as url:
        log.info("serving %s at %s", store.path.parent, url)
        if access.token:
            log.info("in a browser, add /?token=TOKEN to the address once")
        await stop.wait()


def _allow_open_files(count: int) -> None:
    """Each subscriber is an open file, and a shell often allows only 256 or 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
