import argparse
import bz2
import gzip
import importlib
import io
import lzma
import os
import random
import subprocess
import sys
import tarfile
import zipfile

import pytest

from whisk_schemas.errors import WhiskError
from whisk_services.cli.input_flags import add_input_flags, read_options_from
from whisk_services.readers import ReadOptions, limits, read, read_upload

zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress]


def words(batch):
    return [text.text for text in batch.texts]


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compression_is_known_by_content(read_file, compress):
    content = compress(b"id,text\n1,a\n") + compress(b"2,b\n")
    assert read_file("dump", content).words == ["a", "b"]
    with pytest.raises(WhiskError, match="dump: damaged or cut short"):
        read_file("dump", content[:-6])


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_expansion_is_limited(read_file, compress, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1 << 20)
    with pytest.raises(WhiskError, match="expands to over"):
        read_file("a.txt", compress(b"a" * (3 << 20)))


def test_layers_are_limited(read_file):
    content = b"a"
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(WhiskError, match="more than 3"):
        read_file("a.gz", content)


def test_an_overlong_line_costs_only_itself(read_file):
    result = read_file("a.txt", "a\n" + "b " * (9 << 20) + "\nc")
    assert result.words == ["a", "c"]
    assert result.rejected[0].detail.endswith("a.txt, line 2: over 16 MB")


def test_folders_and_archives(tmp_path, read_path, read_file, caplog):
    files = {"b/2.txt": b"b\n", "a.csv": b"text\na\n", ".hidden": b"x", "users.json": b'["x"]', "c.png": b"\x89PNG"}
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive, tarfile.open(fileobj=tarred, mode="w:gz") as tar:
        for name, content in sorted(files.items()):
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            archive.write(path, name)
            tar.add(path, f"./{name}")
    for result in (read_path(tmp_path / "in"), read_file("z", zipped.getvalue()), read_file("t", tarred.getvalue())):
        assert result.words == ["a", "b"]
        assert result.texts[1].meta["file"].endswith("b/2.txt")
    assert "c.png: this is a picture" in caplog.text
    assert [words(batch) for batch in read_upload(io.BytesIO(zipped.getvalue()), "z", ReadOptions())] == [["a", "b"]]


def test_a_folder_of_letters(tmp_path, read_path, caplog):
    caplog.set_level("INFO")
    letter = "Dear council,\n\nFix the bridge.\n"
    for number in range(9):
        (tmp_path / f"{number}.txt").write_text(letter)
    assert read_path(tmp_path).words == [letter] * 9
    assert len(caplog.records) == 3


def test_what_cannot_be_read_says_why(tmp_path, read_path, read_file):
    with pytest.raises(WhiskError, match="holds no file"):
        read_path(tmp_path)
    with pytest.raises(WhiskError, match="nothing: no such file"):
        read_path(tmp_path / "nothing")
    with pytest.raises(WhiskError, match="a PDF"):
        read_file("a.pdf", b"%PDF-1.7")
    with pytest.raises(WhiskError, match="not text"):
        read_file("a.csv", random.Random(1).randbytes(5000))


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a.jsonl", "a.srt"])
@pytest.mark.parametrize("content", ["", "\n \n", "\ufeff"])
def test_empty_files(read_file, name, content):
    result = read_file(name, content)
    assert (result.texts, result.rejected) == ([], [])


def test_a_whole_file_as_one_text(read_file):
    assert read_file("a.txt", "One.\n\nTwo.", input_format="document").words == ["One.\n\nTwo."]


@pytest.mark.timeout(20)
@pytest.mark.parametrize(
    "writes",
    [
        [b'{"text": "a"}\n{"te', b'xt": "b"}\n'],
        [b'{"oops": 1}\n{"text": "a"}\n', b'{"text": "b"}\n'],
        [b"a\n", b"b\n"],
        [b'id,text\n1,a\n2,"b', b'"\n'],
    ],
)
def test_a_live_pipe_gives_what_has_arrived(monkeypatch, writes):
    reading, writing = os.pipe()
    with open(reading, "rb") as pipe, open(writing, "wb", buffering=0) as sender:
        monkeypatch.setattr(sys, "stdin", pipe)
        batches = filter(None, map(words, read(["-"], ReadOptions(), live=True)))
        for content, expected in zip(writes, "ab", strict=True):
            sender.write(content)
            assert next(batches) == [expected]


def test_large_files_come_in_batches_with_progress(tmp_path):
    path, sizes = tmp_path / "a.jsonl", []
    path.write_text('{"text": "the bus is late"}\n' * 100_000)
    batches = read([str(path)], ReadOptions(), progress=sizes.append)
    first = len(next(batches).texts)
    assert first <= 1.5 * limits.BATCH_TEXTS
    assert sum(sizes) < path.stat().st_size
    assert sum(len(batch.texts) for batch in batches) == 100_000 - first
    assert sum(sizes) == path.stat().st_size


def test_native_input_imports_nothing_heavy():
    code = "import sys, whisk_services.readers as r; list(r.read(['-'], r.ReadOptions())); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code], input='{"text": "é"}\n' * 2, capture_output=True, encoding="utf-8"
    )
    assert "msgspec" in run.stdout.split()
    assert {"numba", "whisk_core", "chardet", "pyarrow", "lxml"}.isdisjoint(run.stdout.split())


def test_flags():
    parser = argparse.ArgumentParser()
    add_input_flags(parser)
    assert read_options_from(parser.parse_args([])) == ReadOptions()
    args = parser.parse_args(["--text-column=a", "--text-column=b", "--delimiter=tab", "--header=no", "--id-column=c"])
    assert read_options_from(args) == ReadOptions(text_columns=("a", "b"), delimiter="\t", header=False, id_column="c")
    with pytest.raises(WhiskError, match="not a known text encoding"):
        read_options_from(parser.parse_args(["--encoding=zip"]))
