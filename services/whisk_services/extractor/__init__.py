"""The extractor: turns a theme's paths into its label and possible quotes. Sharded by stream and theme."""

from whisk_core.quoting import extract
from whisk_schemas.stages import Traversal
from whisk_services.kafka.quoting import run_quoting
from whisk_services.kafka.service import Service
from whisk_services.kafka.topics import PATHS, RESULTS


def run(service: Service) -> None:
    run_quoting(service, PATHS, Traversal, extract, RESULTS)
