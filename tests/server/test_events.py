import asyncio
import socket

import aiohttp

from tests.server.live import Subscriber, comments, theme_of
from whisk_schemas.summary import Counts, Quote, Summary
from whisk_services.server.access import Access
from whisk_services.server.app import serving
from whisk_services.server.limits import Limits
from whisk_services.store import Store


def test_a_subscriber_sees_a_stream_begin_grow_and_go(server, name):
    with Subscriber(server, name) as subscriber:
        server.post(name, comments())
        first = subscriber.next("summary")
        born = [subscriber.next("theme") for _ in first["themes"]]
        assert {(event["kind"], event["theme"], event["label"]) for event in born} == {
            ("born", theme["id"], theme["label"]) for theme in first["themes"]
        }
        server.post(name, comments(1, prefix="late-"))
        second = subscriber.next("summary")
        assert (second["counts"]["received"], second["version"] > first["version"]) == (63, True)
        server.ok("DELETE", f"/streams/{name}")
        assert subscriber.next("dropped") == {"stream": name}
        server.post(name, comments(1))
        third = subscriber.next("summary")
        assert (third["counts"]["received"], third["version"] > second["version"]) == (3, True)


def test_a_subscriber_resumes_with_just_what_it_missed(server, stream):
    with Subscriber(server, stream) as subscriber:
        summary = subscriber.next("summary")
    bus, bins = theme_of(summary, "bus")["id"], theme_of(summary, "bins")["id"]
    server.steer(stream, action="merge", theme=bus, into=bins)
    with Subscriber(server, stream, headers={"Last-Event-ID": subscriber.last_id}) as resumed:
        event = resumed.next("theme")
    assert (event["kind"], event["theme"], event["other"]) == ("merged", bus, bins)
    assert event["number"] == int(subscriber.last_id) + 1
    with Subscriber(server, stream, "after=0") as replay:
        assert [replay.next("theme")["number"] for _ in range(event["number"])] == list(range(1, event["number"] + 1))


def test_a_subscriber_that_never_reads_holds_up_nobody_and_loses_its_place(tmp_path):
    def publish(store, version):
        with store.write() as transaction:
            large = Quote("word " * 200_000, "1", 0, 1, None, 1)
            transaction.put_summary(Summary("s", None, version, Counts(), [], [large]))

    async def scenario(store):
        limits = Limits(subscribers=2, patience=1.5)
        async with (
            serving(store, None, Access(port=0), limits) as url,
            aiohttp.ClientSession(read_bufsize=1 << 22) as session,
        ):
            events = f"{url}/streams/s/events"
            with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as stalled:
                stalled.sendall(b"GET /streams/s/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
                healthy = await session.get(events)
                await asyncio.sleep(0.05)
                assert (await session.get(events)).status == 429
                for version in range(1, 16):
                    await asyncio.to_thread(publish, store, version)
                    while b'"version":%d,' % version not in await healthy.content.readline():
                        pass
                while (await session.get(events)).status == 429:
                    await asyncio.sleep(0.1)

    with Store(tmp_path) as store:
        asyncio.run(asyncio.wait_for(scenario(store), 30))
