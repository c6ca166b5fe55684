"""The static table of word vectors: WordLlama's subword rows, then random rows for words that it does not know."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import msgspec
import numpy as np

from whisk_core.hashing import SEED, KeyTable, extend, scramble, slot_for
from whisk_core.jit import bare_kernel
from whisk_core.remembered import remembered
from whisk_core.text.characters import DIGIT, EMOJI, FOLD_MASK, HAN, LAST, UPPER, character_table, kind_of, word_keys
from whisk_core.text.scan import Scan
from whisk_core.text.sums import DIMENSIONS, WordVectors, sum_words
from whisk_schemas.stages import Vocabulary

_SUBWORDS = 32_000
_RANDOM_ROWS = 4096
_RANDOM_LENGTH = 7.0  # two such rows weigh about as much as an ordinary noun
_LONGEST_PIECE = 16
_MOST_PIECES = 8
_STEM_LETTERS = 6  # unknown words that start alike share their random rows, in place of a stemmer
_INSIDE = "#"  # starts the key of a piece from inside a word
_INSIDE_CODE = np.uint64(ord(_INSIDE))


class _Model(msgspec.Struct):
    vocab: dict[str, int]


class _Tokenizer(msgspec.Struct):
    model: _Model


@dataclass(frozen=True)
class Table:
    rows: np.ndarray  # int8, a quarter of the memory traffic of float32
    scales: np.ndarray  # float32 a row
    lengths: np.ndarray  # float32 a row


def _folder() -> Path:
    # Importing wordllama would load a web client and much else, for the sake of two files.
    spec = find_spec("wordllama")
    assert spec and spec.origin
    return Path(spec.origin).parent


@bare_kernel
def _quantize(
    halves: np.ndarray, widened: np.ndarray, rows: np.ndarray, scales: np.ndarray, lengths: np.ndarray
) -> None:
    for row in range(len(halves)):
        largest = 1
        for d in range(DIMENSIONS):
            largest = max(largest, halves[row, d] & 0x7FFF)
        scales[row] = widened[largest] / np.float32(127)
        inverse = np.float32(1) / scales[row]
        squares = np.float32(0)
        for d in range(DIMENSIONS):
            value = np.rint(widened[halves[row, d]] * inverse)
            rows[row, d] = np.int8(value)
            squares += value * value
        lengths[row] = np.sqrt(squares) * scales[row]


@remembered("wordllama")
def vector_table() -> Table:
    from safetensors.numpy import load_file

    (halves,) = load_file(_folder() / "weights" / "l2_supercat_256.safetensors").values()
    size = _SUBWORDS + _RANDOM_ROWS
    table = Table(np.empty((size, DIMENSIONS), np.int8), np.empty(size, np.float32), np.empty(size, np.float32))
    widened = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)
    _quantize(halves.view(np.uint16), widened, table.rows, table.scales, table.lengths)
    # Stored streams depend on these rows, so they come from a standard hash and not from a generator.
    from hashlib import shake_128

    bits = np.unpackbits(np.frombuffer(shake_128(b"whisk").digest(_RANDOM_ROWS * DIMENSIONS // 8), np.uint8))
    table.rows[_SUBWORDS:] = (bits.view(np.int8).reshape(-1, DIMENSIONS) * 2 - 1) * 127
    table.scales[_SUBWORDS:] = _RANDOM_LENGTH / DIMENSIONS**0.5 / 127
    table.lengths[_SUBWORDS:] = _RANDOM_LENGTH
    return table


def subwords() -> dict[str, int]:
    """The row of each subword. One that starts a word is spelled with a leading ▁."""
    content = (_folder() / "tokenizers" / "l2_supercat_tokenizer_config.json").read_bytes()
    return msgspec.json.decode(content, type=_Tokenizer).model.vocab


@remembered("wordllama", "whisk_core.hashing", "whisk_core.text.characters")
def _piece_table() -> KeyTable:
    """Rows by folded spelling. The plainest spelling wins, so "colorado" finds "Colorado" and "bus" stays "bus"."""
    vocab = subwords()
    pieces = [piece[1:] if piece[0] == "▁" else _INSIDE + piece for piece in vocab]
    rows = np.fromiter(vocab.values(), np.int32, len(vocab))
    plain = np.fromiter(map(str.islower, pieces), np.int8) * 2 + np.fromiter(map(str.isascii, pieces), np.int8)
    order = np.lexsort((-rows, plain))
    return KeyTable(word_keys(pieces)[order], rows[order])


@bare_kernel
def _split_words(
    codes: np.ndarray,
    spellings: np.ndarray,
    keys: np.ndarray,
    table: np.ndarray,
    piece_keys: np.ndarray,
    piece_rows: np.ndarray,
    row_lengths: np.ndarray,
    letters: np.ndarray,
    rows: np.ndarray,
    row_ends: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Spell each word with the longest pieces that fit."""
    count = np.int64(row_ends[0])
    for word in range(len(keys)):
        # Only the folded letters count, or a word's rows would depend on which spelling a batch met first.
        end = 0
        for at in range(spellings[word, 0], spellings[word, 1]):
            if end < len(letters) and table[min(codes[at], LAST)] & FOLD_MASK:
                letters[end] = table[min(codes[at], LAST)] & FOLD_MASK
                end += 1
        kind = kind_of(table, np.uint32(letters[0])) if end else DIGIT
        whole = piece_rows[slot_for(piece_keys, keys[word])]
        if whole and kind != DIGIT:
            rows[count] = whole
            count += 1
        else:
            at = 0
            while at < end and (kind <= UPPER or kind == HAN) and count - row_ends[word] < _MOST_PIECES:
                leading, inside = SEED, extend(SEED, _INSIDE_CODE)
                best, reach = 0, at + 1
                for last in range(at, min(end, at + _LONGEST_PIECE)):
                    leading, inside = extend(leading, letters[last]), extend(inside, letters[last])
                    row = 0
                    if at == 0 or last - at >= 3:  # a whole word inside a compound keeps its meaning
                        row = piece_rows[slot_for(piece_keys, leading)]
                    if row == 0 and (at > 0 or kind == HAN):
                        row = piece_rows[slot_for(piece_keys, inside)]
                    if row:
                        best, reach = row, last + 1
                if best:
                    rows[count] = best
                    count += 1
                at = reach
            stem = SEED
            for at in range(min(end, _STEM_LETTERS)):
                stem = extend(stem, letters[at])
            stem = scramble(stem)
            for _ in range(1 if kind in (DIGIT, EMOJI) else 2):
                rows[count] = _SUBWORDS + np.int64(stem % np.uint64(_RANDOM_ROWS))
                stem >>= np.uint64(16)
                count += 1
        row_ends[word + 1] = count
        # Rows of one word are close to orthogonal, which spares us summing them to learn its length.
        squares = np.float32(0)
        for row in rows[row_ends[word] : count]:
            squares += row_lengths[row] ** 2
        lengths[word] = np.sqrt(squares)


def embed(vocabulary: Vocabulary, words: np.ndarray, word_ends: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted sum of each run of words."""
    vectors = np.empty((len(word_ends) - 1, DIMENSIONS), np.float32)
    weigh(vocabulary, weights).sum_runs(words, word_ends[:-1], word_ends[1:], vectors, normalised=False)
    return vectors


def weigh(vocabulary: Vocabulary, weights: np.ndarray) -> WordVectors:
    table = vector_table()
    return sum_words(vocabulary, weights, table.rows, table.scales)


def room_for_rows(keys: np.ndarray) -> Vocabulary:
    """A vocabulary for `spell` to fill in. Word 0, which stands for every address, has no rows."""
    lengths, row_ends = np.ones(len(keys), np.float32), np.zeros(len(keys) + 1, np.int32)
    return Vocabulary(keys, lengths, row_ends, np.empty(len(keys) * (_MOST_PIECES + 2), np.uint16))


def spell(codes: np.ndarray, spellings: np.ndarray, vocabulary: Vocabulary, first: int, stop: int) -> None:
    """Find the rows and lengths of the words from `first` up to `stop`."""
    pieces, letters = _piece_table(), np.empty(_MOST_PIECES * _LONGEST_PIECE, np.uint64)
    _split_words(
        *(codes, spellings[first:stop], vocabulary.keys[first:stop], character_table(), pieces.keys, pieces.values),
        *(vector_table().lengths, letters, vocabulary.rows, vocabulary.row_ends[first:], vocabulary.lengths[first:]),
    )


def vocabulary_of(scanned: Scan) -> Vocabulary:
    whole = room_for_rows(scanned.keys)
    spell(scanned.codes, scanned.spellings, whole, 1, len(whole.keys))
    return Vocabulary(whole.keys, whole.lengths, whole.row_ends, whole.rows[: whole.row_ends[-1]])


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length one; a row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[..., None]
