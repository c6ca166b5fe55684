"""The services on a real broker, all on this machine: `python -m benchmarks.kafka [PART...]`."""

import argparse
import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.harness import WHISK, against, comment_stream, fastest, print_table, summarizing
from tests.kafka_services import faults
from tests.kafka_services.rig import STAGES, Broker, Pipeline, Worker, wait_for
from whisk_core.cluster.clusterer import Clusterer
from whisk_core.preprocess import preprocess
from whisk_schemas.inputs import Text, Texts, Tick
from whisk_schemas.settings import Settings
from whisk_services.kafka.clients import connect, new_producer
from whisk_services.kafka.records import Sender
from whisk_services.kafka.topics import DEFAULT_PARTITIONS, JOBS

Row = tuple[str, str, str]
LIVE_RATE = 1000
STREAMS, TEXTS_A_STREAM = 1000, 50


def lines(count: int) -> list[str]:
    with comment_stream(max(count, 100_000)).open() as file:
        return list(islice(file, count))


def quoted(summary: dict) -> bool:
    return all(theme["quotes"] for theme in summary["themes"])


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def memory(worker: Worker) -> float:
    return worker.metric("process_resident_memory_bytes")


def settle(pipeline: Pipeline) -> None:
    """Wait until no service is working."""

    def idle() -> bool:
        pids = [worker.process.pid for workers in pipeline.workers.values() for worker in workers]
        before = sum(map(cpu_seconds, pids))
        time.sleep(1)
        return sum(map(cpu_seconds, pids)) - before < 0.2

    wait_for(idle, "the services to rest")


@contextmanager
def warm_services(broker: Broker, name: str) -> Iterator[Pipeline]:
    """One of each service with default settings, past its first texts."""
    with Pipeline(broker, broker.folder / name, name, DEFAULT_PARTITIONS) as pipeline:
        pipeline.start_each()
        pipeline.whisk("ingest", "-", "--stream", "warm-up", stdin="".join(lines(20_000)))
        pipeline.summary("warm-up", 20_000, when=quoted)
        settle(pipeline)
        yield pipeline


def throughput(broker: Broker, args: argparse.Namespace) -> Iterator[Row]:
    path = comment_stream(args.texts)
    embedded = args.texts / fastest(*summarizing(path), repeats=2).seconds
    with warm_services(broker, "throughput") as pipeline:
        pids = {stage: pipeline.workers[stage][0].process.pid for stage in STAGES} | {"broker": broker.pid}
        before = {name: cpu_seconds(pid) for name, pid in pids.items()}
        memory_before, own_before = memory(pipeline.workers["clusterer"][0]), os.times()
        started = time.time()
        pipeline.whisk("ingest", path)
        ingest = sum(os.times()[2:4]) - sum(own_before[2:4])
        pipeline.summary("default", args.texts)
        rate = args.texts / (time.time() - started)
        settle(pipeline)
        costs = {"ingest": ingest} | {name: cpu_seconds(pid) - before[name] for name, pid in pids.items()}
        growth = memory(pipeline.workers["clusterer"][0]) - memory_before
        state = pipeline.workers["clusterer"][0].metric("whisk_state_bytes")
        seconds = recovery(pipeline)
    each = {name: seconds / args.texts * 1e6 for name, seconds in costs.items()}
    header = ("Process", "CPU µs a text", "Cores for a million texts a second")
    print_table(header, [(name, f"{cost:.1f}", math.ceil(cost)) for name, cost in each.items()])
    yield f"Embedded, {args.texts:,} texts", f"{embedded:,.0f} texts/s", ""
    yield "Ingest to published counts", f"{rate:,.0f} texts/s", ""
    yield "As a share of the embedded rate", f"{rate / embedded:.2f}", against(rate / embedded, 0.5)
    yield "Clusterer's memory and stored state", f"{growth / args.texts:.0f} and {state / args.texts:.0f} B a text", ""
    yield "Summaries again after kill -9 of that clusterer", f"{seconds:.1f} s", against(seconds, 20, at_most=True)


def recovery(pipeline: Pipeline) -> float:
    def counted() -> int:
        return pipeline.watcher.latest("default")["counts"]["received"]

    before = counted()
    started = time.time()
    faults.kill(pipeline, "clusterer")
    pipeline.send(Texts("default", [Text("Keep the night bus.")]))
    pipeline.summary("default", before + 1)
    return time.time() - started


def latency(broker: Broker, args: argparse.Namespace) -> Iterator[Row]:
    rows, step, sent_at = lines(LIVE_RATE * args.seconds + 1), LIVE_RATE // 50, []
    with warm_services(broker, "latency") as pipeline:
        ingest = pipeline.spawn("ingest", WHISK, "ingest", "-", stdin=subprocess.PIPE)

        def write(some: list[str]) -> None:
            ingest.process.stdin.write("".join(some).encode())
            ingest.process.stdin.flush()

        ingest.wait_until_healthy()
        started = time.time()
        for first in range(0, len(rows), step):
            due = started + first / LIVE_RATE
            time.sleep(max(0, due - time.time()))
            write(rows[first : first + step])
            sent_at += [due] * len(rows[first : first + step])
        pipeline.summary("default", len(rows))
        seen = list(pipeline.watcher.seen["default"])
    counted = [summary["counts"]["received"] for _, summary in seen]
    delays = np.array([when for when, _ in seen])[np.searchsorted(counted, np.arange(len(rows)) + 1)] - sent_at
    median, worst = np.percentile(delays, [50, 99])
    share = np.mean([bool(theme["quotes"]) for _, summary in seen for theme in summary["themes"]])
    yield f"Ingest to summary at {LIVE_RATE:,} texts/s, median", f"{median:.2f} s", ""
    yield "The same, 99th percentile", f"{worst:.2f} s", against(worst, 3, at_most=True)
    yield "Themes that had quotes in those summaries", f"{share:.1%}", ""


def traversal(broker: Broker, args: argparse.Namespace) -> Iterator[Row]:
    clusterer = Clusterer(Settings())
    clusterer.apply(preprocess(Texts("s", [Text(json.loads(row)["text"]) for row in lines(50_000)]), Settings()))
    jobs, rates = clusterer.apply(Tick("s")).jobs, []
    with Pipeline(broker, broker.folder / "traversal", "traversal", DEFAULT_PARTITIONS, threads=1) as pipeline:
        producer = new_producer(pipeline.connection, transactional_id="benchmark")
        producer.init_transactions()
        sender = Sender(producer, pipeline.topics)

        def rate(count: int) -> float:
            def done() -> float:
                time.sleep(0.1)
                return sum(each.metric("whisk_stage_seconds_count") for each in pipeline.workers["traverser"])

            target = done() + count
            producer.begin_transaction()  # The jobs appear all at once, and sending them is not timed.
            for theme in range(count):
                job = jobs[theme // DEFAULT_PARTITIONS % len(jobs)]
                sender.send(JOBS, "s", replace(job, theme=theme), theme=theme)
            producer.commit_transaction()
            started = time.time()
            wait_for(lambda: done() >= target, "the traversers")
            return count / (time.time() - started)

        def sharing() -> bool:
            with closing(connect(pipeline.connection)) as admin:
                (group,) = admin.describe_groups([pipeline.connection.named("traverser")]).values()
            return group["group_state"] == "Stable" and len(group["members"]) == len(pipeline.workers["traverser"])

        for _ in range(2):
            faults.add_workers(pipeline, "traverser")
            wait_for(sharing, "the traversers to share the partitions")
            rate(5 * DEFAULT_PARTITIONS)
            rates.append(max(rate(args.jobs) for _ in range(2)))
        producer.close()
    one, two = rates
    yield "Traversal, one and two one-thread workers", f"{one:.0f} and {two:.0f} jobs/s", ""
    yield "Two against one", f"{two / one:.2f}x", against(two / one, 1.7)


def streams(broker: Broker, args: argparse.Namespace) -> Iterator[Row]:
    names, total = [f"stream-{number}" for number in range(STREAMS)], STREAMS * TEXTS_A_STREAM
    rows = [json.dumps(json.loads(row) | {"stream": names[at % STREAMS]}) for at, row in enumerate(lines(total))]
    with warm_services(broker, "streams") as pipeline:
        before = sum(memory(pipeline.workers[stage][0]) for stage in ("clusterer", "publisher"))
        (pipeline.folder / "streams.jsonl").write_text("\n".join(rows))
        started = time.time()
        pipeline.whisk("ingest", "streams.jsonl")
        for name in names:
            pipeline.summary(name, TEXTS_A_STREAM)
        counted = time.time() - started
        for name in names:
            pipeline.summary(name, when=lambda summary: summary["summary"])
        growth = sum(memory(pipeline.workers[stage][0]) for stage in ("clusterer", "publisher")) - before
        times = f"{counted:.0f} and {time.time() - started:.0f} s"
    yield f"{STREAMS:,} streams of {TEXTS_A_STREAM} texts, all counted and all quoted", times, ""
    per = f"{growth / STREAMS / 1e3:.0f} kB a stream, {growth / total / 1e3:.1f} kB a text"
    yield "Their memory in the clusterer and publisher", per, ""


def main() -> None:
    parts = {part.__name__: part for part in (throughput, latency, traversal, streams)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--texts", type=int, default=500_000, help="for throughput")
    parser.add_argument("--seconds", type=int, default=30, help="for latency")
    parser.add_argument("--jobs", type=int, default=400, help="for traversal")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Broker(folder) as broker:
        rows = [row for name in args.parts or parts for row in parts[name](broker, args)]
    print_table(("What", "Measured", "Target"), rows)


if __name__ == "__main__":
    main()
