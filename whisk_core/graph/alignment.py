"""Smith-Waterman local alignment of characters (the thesis's equation 4.1), many sentences at a time."""

from collections.abc import Sequence

import numpy as np

from whisk_core.jit import kernel
from whisk_core.threads import in_threads

MATCH, PENALTY = 2, 1
MAX_CHARACTERS = 4000  # the rest of a string is not compared, which also keeps scores within 16 bits
_LANES = 256


def similarities(phrases: Sequence[str], sentences: Sequence[str], threads: int | None = None) -> np.ndarray:
    """[phrase, sentence]: the best local alignment's score, as a share of the most that the shorter could score."""
    phrase_codes, phrase_ends = _code_points(phrases)
    sentence_codes, sentence_ends = _code_points(sentences)
    # Number the phrases' characters from 1. All others are 0, like the padding, and match nothing.
    alphabet = np.unique(phrase_codes)
    numbers = np.zeros(max(phrase_codes.max(initial=0), sentence_codes.max(initial=0)) + 1, np.uint16)
    numbers[alphabet] = np.arange(1, len(alphabet) + 1)
    phrase_letters, letters, lengths = numbers[phrase_codes], numbers[sentence_codes], np.diff(sentence_ends)
    scores = np.zeros((len(phrases), len(sentences)), np.int16)

    def align(block: np.ndarray) -> None:
        lanes = -len(block) // 32 * -32  # whole vectors
        places = np.arange(lengths[block[-1]])[:, None]
        padded = np.zeros((len(places), lanes), np.uint16)
        padded[:, : len(block)] = letters.take(sentence_ends[block] + places, mode="clip") * (places < lengths[block])
        best = np.zeros((len(phrases), lanes), np.int16)
        columns = np.empty((2, np.diff(phrase_ends).max(initial=0) + 1, lanes), np.int16)
        _align(phrase_letters, phrase_ends, padded, columns, best)
        scores[:, block] = best[:, : len(block)]

    by_length = np.argsort(lengths, kind="stable")
    in_threads(align, (by_length[first : first + _LANES] for first in range(0, len(lengths), _LANES)), threads)
    return scores / np.maximum(MATCH * np.minimum.outer(np.diff(phrase_ends), lengths), 1)


def _code_points(strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    strings = [string[:MAX_CHARACTERS] for string in strings]
    codes = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes, np.cumsum([0, *map(len, strings)])


@kernel
def _align(
    phrases: np.ndarray, phrase_ends: np.ndarray, padded: np.ndarray, columns: np.ndarray, best: np.ndarray
) -> None:
    """One sentence to a lane. Every step is cast back to 16 bits so that the inner loop fills the vector registers."""
    lanes = padded.shape[1]
    for phrase in range(len(phrase_ends) - 1):
        first, length = phrase_ends[phrase], phrase_ends[phrase + 1] - phrase_ends[phrase]
        for i in range(length + 1):
            for lane in range(lanes):
                columns[0, i, lane] = columns[1, i, lane] = 0
        for j in range(len(padded)):
            old, new = j & 1, 1 - (j & 1)
            for i in range(length):
                letter, highest, text = phrases[first + i], best[phrase], padded[j]
                diagonal, left, above, cell = columns[old, i], columns[old, i + 1], columns[new, i], columns[new, i + 1]
                for lane in range(lanes):
                    aligned = np.int16(diagonal[lane] + (text[lane] == letter) * (MATCH + PENALTY))
                    cell[lane] = max(max(aligned, left[lane]), max(above[lane], np.int16(PENALTY))) - PENALTY
                for lane in range(lanes):
                    highest[lane] = max(highest[lane], cell[lane])
