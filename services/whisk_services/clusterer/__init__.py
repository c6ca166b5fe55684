"""The clusterer: holds all of a stream's state, and counts each text exactly once. Sharded by stream."""

from whisk_schemas.settings import Settings
from whisk_schemas.transport import Batch
from whisk_services.clusterer.shard import ClustererShard, Worker
from whisk_services.kafka.service import Service
from whisk_services.kafka.shards import run_shards
from whisk_services.kafka.topics import BATCHES


def run(service: Service, settings: Settings, tick_seconds: float) -> None:
    worker = Worker(settings, tick_seconds)
    run_shards(service, BATCHES, Batch, lambda pieces: ClustererShard(worker, pieces))
