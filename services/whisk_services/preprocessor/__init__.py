"""The preprocessor: reads input topics, however they are keyed, and sends each stream's texts on to its clusterer."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from whisk_core.preprocess import preprocess
from whisk_schemas.inputs import Texts
from whisk_schemas.settings import Settings
from whisk_services.kafka.agent import run_agent
from whisk_services.kafka.clients import new_producer
from whisk_services.kafka.records import RECORD_HEADER, Reader, Sender, header
from whisk_services.kafka.service import Service
from whisk_services.kafka.topics import BATCHES, TEXTS, wait_for_topic
from whisk_services.preprocessor.batching import batches
from whisk_services.preprocessor.inputs import read_inputs
from whisk_services.readers import ReadOptions

FETCH_BYTES = 2 << 20


def run(service: Service, settings: Settings, input_topics: Sequence[str], mapping: ReadOptions) -> None:
    sources = {name: wait_for_topic(service.connection, name) for name in (service.topics[TEXTS].name, *input_topics)}
    reached: dict[tuple[str, int], int] = {}
    preprocess(Texts("", []), settings)  # A bad model or extension is reported now, not at the first text.

    def work(messages: Sequence[Any]) -> None:
        topic, partition = messages[0].topic, messages[0].partition
        if messages[0].offset <= reached.get((topic, partition), messages[0].offset):
            sources[topic] = wait_for_topic(service.connection, topic)  # It may have been deleted and made again.
        reached[topic, partition] = messages[-1].offset
        inputs = read_inputs(messages, mapping if topic in input_topics else ReadOptions(), reader)
        for batch, since, refusals in batches(inputs, f"{sources[topic].id}/{topic}/{partition}", settings):
            sender.send(BATCHES, batch.stream, batch, since=since)
            copied = None  # A message's bytes go in its first letter only.
            for message, why in refusals:
                whole = message is not copied and header(message, RECORD_HEADER) is None
                sender.dead_letter(service.stage, batch.stream, why.reason, why.detail, message, whole=whole)
                copied = message
        sender.flush()

    with closing(Reader(service.connection)) as reader:
        sender = Sender(new_producer(service.connection), service.topics)
        run_agent(service, list(sources), work, FETCH_BYTES)
