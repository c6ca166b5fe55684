"""`whisk ingest --follow` sends each row of a file once, though no row has an id and whatever stops it."""

import json
import random
import signal
import subprocess
import threading
import time
from collections import defaultdict

from tests.kafka_services import faults
from tests.kafka_services.rig import WHISK, wait_for
from whisk_schemas import wire
from whisk_schemas.inputs import Texts, Tick


def rows(start, stop, **fields):
    return "".join(json.dumps({"text": f"Row {number}.", **fields}) + "\n" for number in range(start, stop))


def numbered(*numbers):
    return [f"Row {number}." for number in numbers]


def append(path, content):
    with path.open("a") as file:
        file.write(content)


def follow(pipeline, *words, **options):
    return pipeline.spawn("ingest", WHISK, "ingest", "--follow", *words, **options)


def expect(pipeline, **wanted):
    """Wait for the last of each stream's texts. Then nothing may be missing, doubled or out of order."""

    def sent():
        found = defaultdict(list)
        for message in pipeline.read("texts"):
            if isinstance(record := wire.decode(message.value, Texts | Tick), Texts):
                found[record.stream] += [text.text for text in record.texts] + ["bad"] * len(record.rejected)
        return all(texts[-1] in found[stream] for stream, texts in wanted.items()) and found

    assert wait_for(sent, pipeline.logs) == wanted


def test_a_restart_goes_on_after_the_last_whole_line(pipeline, tmp_path):
    path = tmp_path / "growing.jsonl"
    path.write_text(rows(0, 3) + "{broken\n" + rows(3, 4)[:9])
    ingest = follow(pipeline, path)
    expect(pipeline, default=[*numbered(0, 1, 2), "bad"])
    assert ingest.stop() == 0
    append(path, rows(3, 4)[9:] + rows(0, 1) + rows(4, 5))
    ingest = follow(pipeline, path.name)
    expect(pipeline, default=[*numbered(0, 1, 2), "bad", *numbered(3, 0, 4)])
    assert ingest.stop() == 0 and "Sent 3 texts" in ingest.log
    follow(pipeline, path, "--stream", "again")
    expect(
        pipeline, default=[*numbered(0, 1, 2), "bad", *numbered(3, 0, 4)], again=[*numbered(0, 1, 2, 3, 0, 4), "bad"]
    )


def test_another_file_at_the_path_is_read_from_its_start_and_a_longer_copy_is_not(pipeline, tmp_path):
    path, draft = tmp_path / "export.csv", tmp_path / "draft"

    def put(*numbers):
        draft.write_text("comment,area\n" + "".join(f"Row {number}.,north\n" for number in numbers))
        draft.replace(path)

    put(0, 1)
    ingest = follow(pipeline, path)
    expect(pipeline, default=numbered(0, 1))
    put(0, 1, 2)
    expect(pipeline, default=numbered(0, 1, 2))
    path.write_text("comment,area\nRow 3.,north\n")
    expect(pipeline, default=numbered(0, 1, 2, 3))
    assert ingest.stop() == 0
    put(0, 1, 2, 4)
    follow(pipeline, path)
    expect(pipeline, default=numbered(0, 1, 2, 3, 0, 1, 2, 4))


def test_files_and_a_pipe_are_followed_together(pipeline, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(rows(0, 2, stream=name))
    assert "cannot be followed" in pipeline.whisk("ingest", "--follow", tmp_path, status=2).stderr
    ingest = follow(pipeline, "a", "b", "-", stdin=subprocess.PIPE)
    ingest.process.stdin.write(rows(0, 1, stream="c").encode())
    ingest.process.stdin.close()
    append(tmp_path / "b", rows(2, 3, stream="b"))
    expect(pipeline, a=numbered(0, 1), b=numbered(0, 1, 2), c=numbered(0))
    assert ingest.stop() == 0 and "Sent 6 texts" in ingest.log


def test_kills_a_second_sender_and_a_broker_restart_lose_and_double_nothing(pipeline, tmp_path):
    path, done, written = tmp_path / "busy.jsonl", threading.Event(), []

    def write():
        while not done.wait(0.01):
            append(path, "".join(rows(len(written), len(written) + 1, stream=stream) for stream in "abcd"))
            written.append(len(written))

    def flowing():
        ingest = follow(pipeline, path)
        wait_for(lambda: ingest.metric("whisk_texts_out_total"), pipeline.logs)
        return ingest

    path.touch()
    (writer := threading.Thread(target=write, daemon=True)).start()
    for delay in random.Random(1).sample(range(100), 2):
        ingest = flowing()
        time.sleep(0.1 + delay / 1000)
        ingest.stop(signal.SIGKILL)
    first, _ = flowing(), flowing()
    first.stop(signal.SIGKILL)
    faults.restart_broker(pipeline)
    done.set()
    writer.join()
    expect(pipeline, **dict.fromkeys("abcd", numbered(*written)))
