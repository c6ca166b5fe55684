"""Sentence boundaries, decided in the gaps between tokens, and the signatures that end letters."""

import numpy as np

from whisk_core.jit import bare_kernel
from whisk_core.text.characters import CLOSER, DIGIT, EMOJI, HAN, LOWER, NEWLINE, SPACE, TERMINAL, UPPER, kind_of
from whisk_core.text.languages import ABBREVIATION, BEFORE_NUMBER, BEFORE_ORDINAL, CLOSING, NEGATION, SIGN_OFF, TITLE
from whisk_core.text.tokens import ADDRESS, END, KIND, START, WORD

FIRST, STOP, FROM, TO, SIGNATURE = range(5)  # the columns of `sentences`: tokens, code points, and a flag
LONGEST = 60  # tokens; run-on text is cut here, or at a comma shortly before
_WRAPPED_LINE = (50, 100)  # a line of this length was probably ended by an editor, not by its writer
_LONGEST_SIGNATURE = 40


@bare_kernel
def _dot_ends(codes: np.ndarray, tokens: np.ndarray, traits: np.ndarray, i: int, first: int, spaced: bool) -> bool:
    """Whether the single dot straight after token `i` ends the sentence that began at token `first`."""
    length = tokens[i, END] - tokens[i, START]
    kind, following = tokens[i, KIND], tokens[i + 1, KIND]
    trait = traits[tokens[i, WORD]]
    if trait & TITLE or (trait & BEFORE_NUMBER and following == DIGIT) or (trait & ABBREVIATION and following != UPPER):
        return False
    if not spaced:  # a missing space, as in "late.The"
        return length > 1 and following == UPPER and codes[tokens[i + 1, START] + 1] >= 97
    if kind == DIGIT and length <= 2:  # a list's number, or an ordinal
        return i > first and following != LOWER and not traits[tokens[i - 1, WORD]] & BEFORE_ORDINAL
    if length == 1 and kind <= UPPER:  # an initial, or the end of "e.g."
        dotted = codes[tokens[i, START] - 1] == 46 or codes[tokens[i + 1, START] + 1] == 46  # or of "z. B."
        return not dotted and i > first and (kind == LOWER or codes[tokens[i, START]] == 73) and following != LOWER
    return True


@bare_kernel
def find_sentences(
    codes: np.ndarray,
    start: int,
    stop: int,
    table: np.ndarray,
    tokens: np.ndarray,
    first: int,
    traits: np.ndarray,
    sentences: np.ndarray,
    count: int,
) -> int:
    """Write the sentences of `codes[start:stop]`, whose tokens are `tokens[first:]`. Returns the next free row."""
    last = len(tokens) - 1
    begin = line = start
    owed = False  # a sentence has ended, but the emoji after it are still its own
    for i in range(first, last + 1):
        gap = tokens[i, END]
        gap_end = tokens[i + 1, START] if i < last else stop
        full = i + 1 - first >= LONGEST
        cut = gap_end
        if i < last:
            if gap_end - gap <= 1 and codes[gap] == 32 and not owed and not full:
                continue
            terminal = newline = space = -1
            terminals = newlines = 0
            bullet = comma = False
            for at in range(gap, gap_end):
                kind = kind_of(table, codes[at])
                if kind == TERMINAL and newline < 0:
                    terminal = at
                    terminals += 1
                    space = -1
                elif kind in (SPACE, NEWLINE):
                    space = at if space < 0 else space
                    if kind == NEWLINE and not (codes[at] == 10 and codes[at - 1] == 13):
                        newline = at if newline < 0 else newline
                        newlines += 1
                else:
                    bullet |= newline >= 0 and codes[at] in (42, 45, 62, 0x2013, 0x2022)
                    comma |= codes[at] in (44, 59, 0xFF0C, 0x3001)
            following = tokens[i + 1, KIND]
            ends = owed
            if terminal >= 0 and not (comma and space > terminal + 1):
                if codes[terminal] == 46 and terminals == 1 and terminal == gap:
                    ends = _dot_ends(codes, tokens, traits, i, first, space >= 0)
                elif codes[terminal] == 46 and terminals == 1 and space < 0 and following == UPPER:
                    ends = kind_of(table, codes[tokens[i + 1, START] + 1]) != UPPER  # not ".NET"
                elif following == LOWER and codes[tokens[i + 1, START]] < 0x590:
                    trailing = codes[terminal] == 0x2026 or (codes[terminal] == 46 and terminals > 1)
                    ends = space == terminal + 1 and not trailing
                else:
                    ends = space >= 0 or following == UPPER or following >= HAN or codes[terminal] > 0x2026
            if newline >= 0:
                wrapped = _WRAPPED_LINE[0] <= newline - line <= _WRAPPED_LINE[1]
                flows = following == LOWER and (comma or newline - line > _WRAPPED_LINE[0] // 2)
                ends |= newlines > 1 or bullet or not (wrapped or flows)
                line = gap_end
            owed = ends and following == EMOJI and newline < 0 and not full
            if owed or not (ends or full or (comma and i + 11 - first >= LONGEST)):
                continue
            if newline >= 0:
                cut = newline
            elif space >= 0:
                cut = space
                if codes[cut + 1] == 0xBB and kind_of(table, codes[cut + 2]) == SPACE:  # French spaces its »
                    cut += 2
            elif terminal >= 0:
                cut = terminal + 1
                while cut < gap_end and kind_of(table, codes[cut]) == CLOSER and codes[cut] != 0x201C:
                    cut += 1
        end = cut
        while SPACE <= kind_of(table, codes[begin]) <= NEWLINE:
            begin += 1
        while SPACE <= kind_of(table, codes[end - 1]) <= NEWLINE:
            end -= 1
        sentences[count, FIRST] = first
        sentences[count, STOP] = i + 1
        sentences[count, FROM] = begin
        sentences[count, TO] = end
        sentences[count, SIGNATURE] = 0
        count += 1
        first = i + 1
        begin = cut
    return count


@bare_kernel
def mark_signatures(
    codes: np.ndarray, table: np.ndarray, tokens: np.ndarray, traits: np.ndarray, sentences: np.ndarray
) -> None:
    """In one text, mark what follows "Sincerely,", and last lines of only thanks, names and addresses."""
    stop = signed_from = len(sentences)
    for sentence in range(stop - 1, 0, -1):
        first, last = sentences[sentence, FIRST], sentences[sentence, STOP]
        if sentences[stop - 1, STOP] - first > _LONGEST_SIGNATURE:
            break
        names = others = courtesies = shouted = 0
        for i in range(first, last):
            trait = traits[tokens[i, WORD]]
            if i < first + 3 and trait & SIGN_OFF and courtesies == i - first:
                if i + 1 == last or tokens[i + 1, KIND] != LOWER:
                    signed_from = sentence
                courtesies += 1
            elif trait & CLOSING:
                courtesies += 1
            elif tokens[i, KIND] in (UPPER, DIGIT, ADDRESS) and not trait & NEGATION:
                names += 1
                shouted += (
                    tokens[i, KIND] == UPPER
                    and tokens[i, END] - tokens[i, START] > 2
                    and kind_of(table, codes[tokens[i, END] - 1]) == UPPER
                )
            else:
                others += 1
                break
        bare = kind_of(table, codes[sentences[sentence, TO] - 1]) != TERMINAL
        dashed = codes[sentences[sentence, FROM]] in (45, 126, 0x2013, 0x2014)
        tagged = codes[tokens[last - 1, START] - 1] == 35 or codes[sentences[sentence, FROM]] == 35
        named = dashed or courtesies > 0 or (names > 1 and (bare or names > 2)) or sentence + 1 < stop
        nameless_line = sentence + 1 < stop and names < 2 and courtesies == 0 and not bare
        if signed_from == sentence + 1 and named and not (others or shouted > 1 or tagged or nameless_line):
            signed_from = sentence
    for sentence in range(signed_from, stop):
        sentences[sentence, SIGNATURE] = 1
