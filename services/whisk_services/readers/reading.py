"""One pass over a user's inputs: each is opened, unpacked and handed to the reader of its format."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Texts
from whisk_services.readers import formats, opening
from whisk_services.readers.batches import gathered
from whisk_services.readers.ids import IdCheck
from whisk_services.readers.limits import MAX_ARCHIVE_DEPTH, NothingToReadError
from whisk_services.readers.opening import Expansion, Progress
from whisk_services.readers.options import ReadOptions
from whisk_services.readers.source import Source

log = logging.getLogger(__name__)


@dataclass
class Reading:
    options: ReadOptions
    live: bool = False
    progress: Progress | None = None
    _ids: dict[str, IdCheck] = field(default_factory=lambda: defaultdict(IdCheck))

    def named(self, names: Sequence[str]) -> Iterator[Texts]:
        for name in names:
            if name != "-" and not Path(name).exists():
                raise WhiskError(f"{name}: no such file or folder")
        batches = chain.from_iterable([self._named(name, several=len(names) > 1) for name in names])
        yield from batches if self.live else gathered(batches)

    def input(
        self, name: str, blocks: Callable[..., Iterator[bytes]], path: Path | None = None, *, several: bool = False
    ) -> Iterator[Texts]:
        name = name.encode(errors="replace").decode()
        expansion = Expansion(name)

        def took(size: int) -> None:
            expansion.took(size)
            if self.progress:
                self.progress(size)

        source = Source(name, blocks(progress=took), self.options.encoding, path)
        source.progress = self.progress
        yield from self._source(source, expansion, several, depth=0)

    def _named(self, name: str, *, several: bool) -> Iterator[Texts]:
        if name == "-":
            return self.input("standard input", partial(opening.input_blocks, live=self.live))
        if not Path(name).is_dir():
            return self._file(Path(name), several)
        return _members(name, (self._file(path, several=True) for path in opening.files_in(Path(name))))

    def _file(self, path: Path, several: bool) -> Iterator[Texts]:
        blocks = partial(opening.path_blocks, path, live=self.live)
        return self.input(str(path), blocks, path if path.is_file() else None, several=several)

    def _source(self, source: Source, expansion: Expansion, several: bool, depth: int) -> Iterator[Texts]:
        source = opening.decompressed(source, expansion, live=self.live)
        while self.live and not source.has_whole_line() and source.look_further():
            pass
        if not source.head:
            return
        kind = formats.binary_format(source)
        if kind in ("zip", "tar"):
            if depth == MAX_ARCHIVE_DEPTH:
                raise WhiskError(f"{source.name}: archives are nested more than {MAX_ARCHIVE_DEPTH} deep")
            members = opening.archive_members(source, kind, expansion)
            yield from _members(source.name, (self._source(each, expansion, True, depth + 1) for each in members))
            return
        kind = (
            self.options.input_format
            or kind
            or formats.text_format(source, self.options, live=self.live, several=several)
        )
        for batch in formats.reader_of(kind)(source, self.options):
            if kind != "jsonl":  # the native format is taken at its word
                self._ids[batch.stream].mend(source.name, batch.texts)
                for text in batch.texts if several else ():
                    text.meta = {"file": source.name} | (text.meta or {})
            yield batch


def _members(name: str, members: Iterable[Iterator[Texts]]) -> Iterator[Texts]:
    """The files of a folder or archive."""
    found = False
    for batches in members:
        try:
            yield from batches
            found = True
        except NothingToReadError as error:
            log.warning("Passing over %s", error)
    if not found:
        raise NothingToReadError(f"{name}: holds no file that whisk can read")
