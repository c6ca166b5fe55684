"""Every text and name in these tests is invented."""

import json
from dataclasses import dataclass

import pytest

from whisk_services.readers import ReadOptions, read


@dataclass
class Result:
    batches: list

    @property
    def texts(self):
        return [text for batch in self.batches for text in batch.texts]

    @property
    def words(self):
        return self.all("text")

    @property
    def rejected(self):
        return [rejection for batch in self.batches for rejection in batch.rejected]

    @property
    def streams(self):
        streams = {}
        for batch in self.batches:
            streams.setdefault(batch.stream, []).extend(text.text for text in batch.texts)
        return streams

    def all(self, field):
        return [getattr(text, field) for text in self.texts]


@pytest.fixture
def read_path():
    return lambda *paths, **options: Result(list(read(list(map(str, paths)), ReadOptions(**options))))


@pytest.fixture
def read_file(tmp_path, read_path):
    """Save bytes, text or a value as JSON under a name, and read it."""

    def run(name, content, **options):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_path(path, **options)

    return run
