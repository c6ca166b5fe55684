"""The live service against its targets, as a real process: `python -m benchmarks.serve [--texts N] [PART...]`."""

import argparse
import asyncio
import itertools
import json
import re
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import numpy as np

from benchmarks.harness import CACHE, WHISK, against, comment_stream, print_table

BATCH = 1000
SENDERS = 4
LIVE_RATE, LIVE_BATCH, LIVE_SECONDS = 1000, 20, 15
WINDOW_TEXTS, WINDOW_SECONDS = 50_000, 3600
_RECEIVED = re.compile(rb'"received":(\d+)')

Row = tuple[str, str, str]


@dataclass
class Server:
    process: subprocess.Popen
    session: aiohttp.ClientSession
    started: float

    async def get(self, path: str) -> bytes:
        async with self.session.get(path) as response:
            return await response.read()

    async def post(self, stream: str, body: bytes) -> None:
        async with self.session.post(f"/streams/{stream}/texts", data=body) as response:
            await response.read()

    async def load(self, stream: str, bodies: list[bytes], senders: int = SENDERS) -> float:
        """Seconds until all are acknowledged."""
        started, waiting = time.perf_counter(), iter(bodies)

        async def send() -> None:
            for body in waiting:
                await self.post(stream, body)

        await asyncio.gather(*(send() for _ in range(senders)))
        return time.perf_counter() - started

    async def received(self, stream: str) -> int:
        return json.loads(await self.get(f"/streams/{stream}/summary"))["counts"]["received"]

    async def gauge(self, name: str) -> float:
        return float(re.findall(rf"^{name}\S* (\S+)$", (await self.get("/metrics")).decode(), re.MULTILINE)[0])


@asynccontextmanager
async def serve(folder: Path, *flags: str) -> AsyncIterator[Server]:
    """A server that ends as in a crash."""
    started, log = time.perf_counter(), folder.with_suffix(".log")
    with log.open("w") as errors:
        process = subprocess.Popen([WHISK, "serve", "--data", folder, "--port", "0", *flags], stderr=errors)
    try:
        while not (url := re.search(r"http://\S+", log.read_text())):
            if process.poll() is not None:
                raise SystemExit(log.read_text())
            await asyncio.sleep(0.01)
        connector = aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(url[0], connector=connector, raise_for_status=True) as session:
            yield Server(process, session, started)
    finally:
        process.kill()
        process.wait()


def comments() -> Iterator[dict]:
    with comment_stream(1_000_000).open() as file:
        texts = [json.loads(line)["text"] for line in file]
    for number, text in enumerate(itertools.cycle(texts)):
        yield {"id": f"{number * 2654435761 % 2**32:08x}", "text": text, "region": f"region {number % 7}"}


def batches(rows: Iterator[dict], count: int, size: int) -> list[bytes]:
    return ["\n".join(map(json.dumps, itertools.islice(rows, size))).encode() for _ in range(count // size)]


async def answer_time(server: Server, paths: list[str]) -> float:
    """Milliseconds at the 95th percentile."""
    times = []
    for path in paths:
        started = time.perf_counter()
        await server.get(path)
        times.append(time.perf_counter() - started)
    return 1000 * float(np.percentile(times, 95))


async def live_delay(server: Server, stream: str, rows: Iterator[dict], subscribers: int) -> float:
    """Seconds from when a post was due to when the last subscriber saw it counted, at the 99th percentile."""
    bodies, before = batches(rows, LIVE_RATE * LIVE_SECONDS, LIVE_BATCH), await server.received(stream)
    totals = before + LIVE_BATCH * np.arange(1, len(bodies) + 1)

    async def watch(response: aiohttp.ClientResponse) -> np.ndarray:
        counts, times = [before], [0.0]
        async with response:
            while counts[-1] < totals[-1]:
                if found := _RECEIVED.search(await response.content.readline(), 0, 500):
                    counts.append(int(found[1]))
                    times.append(time.perf_counter())
        return np.array(times)[np.searchsorted(counts, totals)]

    async def send(body: bytes, due: float) -> None:
        await asyncio.sleep(due - time.perf_counter())
        await server.post(stream, body)

    path = f"/streams/{stream}/events"
    watching = [watch(await server.session.get(path, read_bufsize=1 << 22)) for _ in range(subscribers)]
    due = time.perf_counter() + 0.1 + np.arange(len(bodies)) * LIVE_BATCH / LIVE_RATE
    seen, _ = await asyncio.gather(asyncio.gather(*watching), asyncio.gather(*map(send, bodies, due)))
    return float(np.percentile(np.max(seen, axis=0) - due, 99))


def at_most(what: str, value: float, unit: str, target: float) -> Row:
    return what, f"{value:,.2f} {unit}", against(value, target, at_most=True)


async def large(folder: Path, rows: Iterator[dict], count: int) -> AsyncIterator[Row]:
    async with serve(folder) as server:
        await server.load("warm-up", batches(rows, 5000, BATCH))
        await server.received("warm-up")
        rate = count / await server.load("s", batches(rows, count, BATCH))
        assert await server.received("s") == count
        yield (
            f"Acknowledged durably: {SENDERS} senders, {BATCH:,} a post",
            f"{rate:,.0f} texts/s",
            against(rate, 25_000),
        )
        themes = json.loads(await server.get("/streams/s/summary"))["themes"]
        pages = [f"/streams/s/texts?theme={theme['id']}" for theme in themes]
        sources = [f"/streams/s/texts/{quote['id']}" for theme in themes for quote in theme["quotes"]]
        for what, paths in {
            "Summary": ["/streams/s/summary"] * 50,
            "First page of a theme": pages,
            "A page far into a theme": [f"{page}&cursor={count // 10}" for page in pages],
            "A quote's whole text": sources[:50],
        }.items():
            yield at_most(f"{what}, {count:,} texts, 95th percentile", await answer_time(server, paths), "ms", 50)
        for what, path in {
            "Search of the largest theme, common word": f"{pages[0]}&search=the",
            "Search of all texts, absent word": "/streams/s/texts?search=zanzibarski",
            "Breakdown, first time": "/streams/s/summary?by=region",
            "Breakdown, again": "/streams/s/summary?by=region",
            "Query": "/streams/s/summary?query=lost+card",
        }.items():
            yield what, f"{await answer_time(server, [path]):,.0f} ms", ""
        started = time.perf_counter()
        await server.session.delete(sources[0])
        yield "Deleting a quoted text", f"{1000 * (time.perf_counter() - started):,.0f} ms", ""
        memory, disk = await server.gauge("process_resident_memory_bytes"), await server.gauge("whisk_state_bytes")
        yield "Memory and disk", f"{memory / 1e6:,.0f} MB, {disk / 1e6:,.0f} MB", ""
    async with serve(folder) as server:
        assert await server.received("s") == count - 1
        yield at_most("Restart after kill -9, to the first summary", time.perf_counter() - server.started, "s", 3)
        await server.load("s", batches(rows, 1, 1))
        yield at_most("The same, to the first acknowledged text", time.perf_counter() - server.started, "s", 3)
        delay = await live_delay(server, "s", rows, 1)
        yield at_most(f"Post to event at {LIVE_RATE:,} texts/s on top of them, 99th percentile", delay, "s", 1)


async def live(folder: Path, rows: Iterator[dict], _: int) -> AsyncIterator[Row]:
    async with serve(folder) as server:
        await server.load("warm-up", batches(rows, 5000, BATCH))
        await server.received("warm-up")
        for subscribers in (1, 200):
            await server.load(stream := f"s{subscribers}", batches(rows, 1, 1))
            delay = await live_delay(server, stream, rows, subscribers)
            what = f"Post to event at {LIVE_RATE:,} texts/s, new stream, {subscribers} subscribed, 99th percentile"
            yield at_most(what, delay, "s", 1)
        rate = 3000 / await server.load("single", batches(rows, 3000, 1), senders=32)
        yield "Acknowledged durably: 32 senders, one text a post", f"{rate:,.0f} texts/s", ""


async def window(folder: Path, rows: Iterator[dict], _: int) -> AsyncIterator[Row]:
    start = time.time() - 11 * WINDOW_SECONDS
    timed = (row | {"time": start + number * WINDOW_SECONDS / WINDOW_TEXTS} for number, row in enumerate(rows))
    sizes: dict[str, list[float]] = {"process_resident_memory_bytes": [], "whisk_state_bytes": []}
    async with serve(folder, "--window", str(WINDOW_SECONDS)) as server:
        for _ in range(10):
            await server.load("s", batches(timed, WINDOW_TEXTS, BATCH))
            assert await server.received("s") < 1.2 * WINDOW_TEXTS
            for name, values in sizes.items():
                values.append(await server.gauge(name) / 1e6)
    for what, values in zip(("Memory", "Disk"), sizes.values(), strict=True):
        third, tenth = values[2], values[-1]
        what = f"{what} after ten windows of {WINDOW_TEXTS:,} texts, against three ({tenth:.0f} and {third:.0f} MB)"
        yield at_most(what, tenth / third, "times", 1.2)


PARTS = {"large": large, "live": live, "window": window}


async def measure(parts: list[str], count: int) -> list[Row]:
    rows = comments()
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:  # /tmp may be memory, where a sync costs nothing.
        return [row for part in parts async for row in PARTS[part](Path(folder, part), rows, count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--texts", type=int, default=1_000_000, help="in the large stream")
    args = parser.parse_args()
    print_table(("What", "Measured", "Target"), asyncio.run(measure(args.parts or list(PARTS), args.texts)))


if __name__ == "__main__":
    main()
