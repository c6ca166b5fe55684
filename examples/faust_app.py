"""A Faust app that follows whisk's summaries and reports each theme once it has 20 texts. It uses none of whisk's code.

WHISK_KAFKA=127.0.0.1:9092 python examples/faust_app.py worker --without-web
"""

import os
import tempfile

import faust

ENOUGH_TEXTS = 20
PREFIX = os.environ.get("WHISK_PREFIX", "whisk")

app = faust.App(
    f"{PREFIX}.theme-watch",
    broker=f"kafka://{os.environ.get('WHISK_KAFKA', '127.0.0.1:9092')}",
    datadir=tempfile.mkdtemp(prefix="theme-watch-"),
    topic_allow_declare=False,
    topic_disable_leader=True,
    web_bind="127.0.0.1",
    worker_redirect_stdouts=False,
)
summaries = app.topic(f"{PREFIX}.summaries", key_serializer="raw", value_serializer="json")
reported: set[tuple[str, int]] = set()


# Faust also delivers summaries whose transaction was aborted. Their counts are true, but a version may come twice.
@app.agent(summaries)
async def watch(stream: faust.StreamT) -> None:
    async for summary in stream:
        if summary is None:  # the stream was deleted
            continue
        for theme in summary["themes"]:
            key = summary["stream"], theme["id"]  # A theme keeps its id, while its label may change.
            if theme["count"] >= ENOUGH_TEXTS and theme["quotes"] and key not in reported:
                reported.add(key)
                quote = theme["quotes"][0]["text"]
                print(f"{summary['stream']!r}: {theme['count']} texts on {theme['label']!r}: {quote!r}", flush=True)


if __name__ == "__main__":
    app.main()
