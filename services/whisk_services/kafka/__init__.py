"""What the services share to run on Kafka, and the Python subscriber (`whisk_services.kafka.subscriber`)."""

from importlib.util import find_spec

from whisk_schemas.errors import WhiskError


def require_clients() -> None:
    if not all(find_spec(name) for name in ("kafka", "faust")):
        raise WhiskError('Kafka support is not installed; add the extra from whisk\'s folder: pip install ".[kafka]"')
