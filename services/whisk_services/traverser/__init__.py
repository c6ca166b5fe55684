"""The traverser: builds a theme's word graph and finds its paths. Sharded by stream and theme."""

from whisk_core.quoting import traverse
from whisk_schemas.stages import Job
from whisk_services.kafka.quoting import run_quoting
from whisk_services.kafka.service import Service
from whisk_services.kafka.topics import JOBS, PATHS


def run(service: Service) -> None:
    run_quoting(service, JOBS, Job, traverse, PATHS)
