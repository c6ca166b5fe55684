"""The publisher: joins counts and quotes into summaries, sharded by stream, and serves the HTTP API for all streams."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from whisk_schemas.stages import Candidates
from whisk_schemas.transport import Counted
from whisk_services.kafka.service import Service
from whisk_services.kafka.shards import run_shards
from whisk_services.kafka.topics import RESULTS
from whisk_services.metrics import STREAMS, THEMES
from whisk_services.publisher.shard import PublisherShard


def run(service: Service, serve_api: Callable[[], Coroutine[Any, Any, None]] | None) -> None:
    shards: list[PublisherShard] = []
    # Of this worker's own streams, so that a sum over workers is right.
    STREAMS.set_function(lambda: sum(len(shard.theme_counts()) for shard in list(shards)))
    THEMES.set_function(lambda: sum(sum(shard.theme_counts()) for shard in list(shards)))
    with ThreadPoolExecutor(1, "whisk-api") as threads:
        api = threads.submit(asyncio.run, serve_api()) if serve_api else None
        if api:
            api.add_done_callback(lambda _: service.stopping.set())
        try:
            run_shards(service, RESULTS, Counted | Candidates, lambda pieces: PublisherShard(pieces, shards))
        finally:
            service.stopping.set()
    if api:
        api.result()
