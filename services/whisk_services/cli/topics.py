"""`whisk topics`: the LDA topics of some texts, as a page to browse."""

import argparse
import sys

from whisk_schemas.inputs import Texts
from whisk_schemas.settings import Settings
from whisk_services.cli.flags import add_settings, settings_from
from whisk_services.cli.input_flags import add_input_flags, read_options_from
from whisk_services.cli.references import read_streams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
    add_input_flags(parser)
    add_settings(parser, only=("method", "themes", "filter", "lemmas"), methods=("lda", "nodapl"))


def run(args: argparse.Namespace) -> None:
    from whisk_core.news.topics import find_topics
    from whisk_core.relevance import apply_filter
    from whisk_services.topic_view import topic_page

    settings = settings_from(args, Settings(method="lda"))
    streams = {}
    for name, texts in read_streams(args.files, read_options_from(args)).items():
        if settings.rank_options.filter:
            texts = apply_filter(Texts(name, texts), settings).texts
        topics = find_topics([text.text for text in texts], settings, web_pages=settings.method == "nodapl")
        streams[name] = (texts, topics)
    sys.stdout.buffer.write(topic_page(streams).encode())
