"""A long, seeded run of faults under load, audited at its end: `python -m benchmarks.faults --seed 1 --faults 40`."""

import argparse
import random
import tempfile
import time
from collections.abc import Callable

from benchmarks.harness import print_table
from tests.kafka_services import faults
from tests.kafka_services.rig import STAGES, Broker, Pipeline

MOST_WORKERS = 3


def choices(pipeline: Pipeline, stage: str) -> dict[str, Callable[[], None]]:
    workers = len(pipeline.workers[stage])
    possible = {
        f"kill -9 of a {stage}": lambda: faults.kill(pipeline, stage),
        f"a {stage} frozen past its session": lambda: faults.freeze(pipeline, stage),
    }
    if workers < MOST_WORKERS:
        possible[f"another {stage}"] = lambda: faults.add_workers(pipeline, stage)
    if workers > 1:
        possible[f"one {stage} fewer"] = lambda: faults.remove_workers(pipeline, stage)
    if stage == "clusterer":
        possible["kill -9 of the broker"] = lambda: faults.restart_broker(pipeline)
    return possible


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=12)
    parser.add_argument("--rate", type=int, default=500, help="texts a second")
    args = parser.parse_args()
    chance, rows = random.Random(args.seed), []
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(folder) as broker,
        Pipeline(broker, folder, "faults") as pipeline,
    ):
        pipeline.start_each()
        with faults.Load(pipeline, [f"stream-{number}" for number in range(6)], args.rate) as load:
            load.wait_until_flowing()
            for kind in ("clusterer-state", "publisher-state"):
                faults.compact(pipeline, kind)
            for _ in range(args.faults):
                (stage,) = chance.choices(STAGES, weights=(3, 4, 1, 1, 2))
                name, fault = chance.choice(list(choices(pipeline, stage).items()))
                time.sleep(chance.random())
                started = time.monotonic()
                fault()
                overlapped = chance.random() < 0.3
                if not overlapped:
                    load.wait_until_flowing()
                rows.append((name, "not waited for" if overlapped else f"{time.monotonic() - started:.1f} s"))
        faults.audit(pipeline, load.sent)
    print_table(("Fault", "From its start to fresh summaries"), rows)
    texts = sum(map(len, load.sent.values()))
    print(f"Each of {texts:,} texts was counted once, versions only rose, and every summary matched the assignments.")


if __name__ == "__main__":
    main()
