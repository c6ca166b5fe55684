"""The inputs of the commands that need all texts at once: whole streams, and reference summaries for them."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec

from whisk_core.evaluation import Reference
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text
from whisk_services.cli.text_files import read_text_file
from whisk_services.readers import ReadOptions, read

log = logging.getLogger(__name__)

REFERENCES_HELP = 'JSON lines of {"stream", "references", "query"}, or a .txt or .md file with one summary; repeatable'


class _Row(msgspec.Struct):
    references: list[str] | str
    stream: str | int | None = None
    query: str | None = None
    title: str | None = None
    narrative: str | None = None


def read_streams(files: Sequence[str], options: ReadOptions) -> dict[str, list[Text]]:
    streams: dict[str, list[Text]] = {}
    for batch in read(files, options):
        streams.setdefault(batch.stream, []).extend(batch.texts)
        for rejection in batch.rejected:
            log.warning("Passing over %s", rejection.detail or rejection.reason)
    if not any(streams.values()):
        raise WhiskError(f"{', '.join(files)}: no texts")
    return {name: texts for name, texts in streams.items() if texts}


def read_references(files: Sequence[str], streams: Collection[str]) -> list[Reference]:
    """Summaries for the same stream and query are gathered, from however many rows and files."""
    gathered: dict[tuple[str, str | None], list[str]] = {}
    for name in files:
        for where, row in _rows(name):
            summaries = [row.references] if isinstance(row.references, str) else row.references
            if not summaries or not all(map(str.strip, summaries)):
                raise WhiskError(f"{where}: a reference summary is empty")
            query = row.query or "\n".join(filter(None, (row.title, row.narrative))) or None
            gathered.setdefault((_stream(where, row, streams), query), []).extend(summaries)
    if not gathered:
        raise WhiskError(f"{', '.join(files)}: no reference summaries")
    return [Reference(stream, summaries, query) for (stream, query), summaries in gathered.items()]


def _rows(name: str) -> list[tuple[str, _Row]]:
    content = read_text_file(name)
    if Path(name).suffix.lower() in (".txt", ".md") and not content.lstrip().startswith("{"):
        return [(name, _Row(content))]
    rows = []
    for number, line in enumerate(content.split("\n"), 1):
        try:
            if line.strip():
                rows.append((f"{name}, line {number}", msgspec.json.decode(line, type=_Row)))
        except msgspec.DecodeError as error:
            example = '{"stream": "default", "references": ["A summary."]}'
            raise WhiskError(f"{name}, line {number}: {error}; each line should be like {example}") from None
    return rows


def _stream(where: str, row: _Row, streams: Collection[str]) -> str:
    if row.stream is None and len(streams) == 1:
        return next(iter(streams))
    if row.stream is not None and str(row.stream) in streams:
        return str(row.stream)
    problem = "names no stream" if row.stream is None else f"is for the stream {row.stream!r}, which has no texts"
    known = ", ".join(map(repr, list(streams)[:5])) + (", ..." if len(streams) > 5 else "")
    raise WhiskError(f"{where}: this reference {problem}; the texts' streams are {known}")
