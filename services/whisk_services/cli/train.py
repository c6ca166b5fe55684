"""`whisk train`: a relevance filter, a model for the hmm method, or background word frequencies, saved as JSON."""

import argparse
import logging
import sys
from pathlib import Path

import msgspec

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text
from whisk_schemas.trained import Trained
from whisk_services.cli.input_flags import add_input_flags, read_options_from
from whisk_services.cli.references import REFERENCES_HELP, read_references, read_streams
from whisk_services.cli.text_files import read_text_file
from whisk_services.readers import ReadOptions

log = logging.getLogger(__name__)

_LABEL_COLUMNS = ("label", "relevant", "relevance")
_LABELS = {
    **dict.fromkeys(("relevant", "yes", "y", "true", "1", "1.0"), True),
    **dict.fromkeys(("irrelevant", "not relevant", "no", "n", "false", "0", "0.0"), False),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    models = parser.add_subparsers(dest="model", required=True, metavar="MODEL")

    def add_model(name: str, description: str) -> argparse.ArgumentParser:
        model = models.add_parser(name, help=description, description=description)
        model.add_argument("files", nargs="+", metavar="FILE", help="files or folders; - is standard input")
        model.add_argument("-o", "--output", metavar="FILE", help="where to save it (default: standard output)")
        add_input_flags(model)
        return model

    flag = add_model("filter", "a relevance filter for --filter, from about 100 labelled texts").add_argument
    flag("--label-column", metavar="COLUMN", help=f"the column with the labels (default: {', '.join(_LABEL_COLUMNS)})")
    flag("--relevant", action="append", metavar="LABEL", help="the label of relevant texts; all others are not")
    flag("--article", metavar="FILE", help="an article on the subject, whose commonest words become keywords")
    flag("--keyword", action="append", default=[], metavar="WORD", help="a keyword of your own; repeatable")
    flag = add_model("hmm", "a model for --hmm, from texts with reference summaries").add_argument
    flag("--references", action="append", required=True, metavar="FILE", help=REFERENCES_HELP)
    add_model("background", "word frequencies for --background, from any texts")


def run(args: argparse.Namespace) -> None:
    model = {"filter": _filter, "hmm": _hmm, "background": _background}[args.model](args)
    content = msgspec.json.encode(model) + b"\n"
    if args.output in (None, "-"):
        sys.stdout.buffer.write(content)
        return
    try:
        Path(args.output).write_bytes(content)
    except OSError as error:
        raise WhiskError(f"{args.output}: {error.strerror}") from None
    log.info("Saved; use it with %s--%s %s", "--method hmm " * (args.model == "hmm"), args.model, args.output)


def _filter(args: argparse.Namespace) -> Trained:
    from whisk_core.relevance.training import cross_validate, train_filter

    rows = [text for texts in read_streams(args.files, read_options_from(args)).values() for text in texts]
    texts, relevant = _labelled(rows, args)
    article = _article(args.article) if args.article else ""
    right = int((cross_validate(texts, relevant, article, args.keyword) == relevant).sum())
    model = train_filter(texts, relevant, article, args.keyword)
    if not model.keywords:
        raise WhiskError("no word tells the relevant texts from the others; label more texts, or check their labels")
    log.info(
        "Cross-validated accuracy %.3f on %d labelled texts, of which %d are relevant",
        *(right / len(texts), len(texts), sum(relevant)),
    )
    log.info("Keywords: %s", ", ".join(keyword.words[0] for keyword in model.keywords if keyword.weight > 0))
    return model


def _labelled(rows: list[Text], args: argparse.Namespace) -> tuple[list[str], list[bool]]:
    """The texts that have a label, and whether each is relevant."""
    from whisk_core.breakdown import field_value

    where, columns = ", ".join(args.files), list({name: None for row in rows for name in row.meta or ()})
    names = (args.label_column,) if args.label_column else _LABEL_COLUMNS
    column = next((own for name in names for own in columns if own.casefold() == name.casefold()), names[0])
    wanted = {label.casefold() for label in args.relevant or ()}
    texts, relevant = [], []
    for number, row in enumerate(rows, 1):
        if (label := field_value(row, column)) is None:
            continue
        if not wanted and label.casefold() not in _LABELS:
            raise WhiskError(
                f"{where}, text {row.id or number}: the label {label!r} is not relevant or irrelevant, yes or no, "
                "1 or 0; name the relevant texts' label with --relevant"
            )
        texts.append(row.text)
        relevant.append(label.casefold() in wanted if wanted else _LABELS[label.casefold()])
    if not texts:
        found = ", ".join(map(repr, columns[:20])) or "none"
        raise WhiskError(f"{where}: no text has a {column!r}; choose with --label-column (other columns: {found})")
    return texts, relevant


def _article(name: str) -> str:
    if Path(name).suffix.lower() in (".txt", ".md"):
        return read_text_file(name)
    return "\n".join(text.text for texts in read_streams([name], ReadOptions()).values() for text in texts)


def _hmm(args: argparse.Namespace) -> Trained:
    from whisk_core.methods.hmm import train_hmm

    streams = read_streams(args.files, read_options_from(args))
    references = read_references(args.references, streams)
    return train_hmm((streams[each.stream], each.summaries, each.query) for each in references)


def _background(args: argparse.Namespace) -> Trained:
    from whisk_core.news.background import train_background

    streams = read_streams(args.files, read_options_from(args))
    return train_background([text.text for texts in streams.values() for text in texts])
