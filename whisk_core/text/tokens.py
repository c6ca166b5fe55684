"""Finding words, numbers, emoji and addresses."""

import numpy as np

from whisk_core.hashing import SEED, extend
from whisk_core.jit import bare_kernel
from whisk_core.text.characters import (
    DIGIT,
    EMOJI,
    FOLD_MASK,
    HAN,
    HIRAGANA,
    JOINER,
    KATAKANA,
    LAST,
    LOWER,
    MARK,
    UPPER,
    kind_of,
)
from whisk_core.text.words import Words, number_of

# A token's kind is that of its first character, or this: a link, mail address, handle, tag or HTML entity.
ADDRESS = 14
START, END, WORD, KIND = range(4)  # the columns of `tokens`
_LOOK_AHEAD = 48
_DOT, _AT, _SLASH, _COLON, _HASH, _AMPERSAND, _SEMICOLON, _COMMA = map(ord, ".@/:#&;,")
_LESS, _GREATER, _PLUS = map(ord, "<>+")
_FLAG_LETTERS = (0x1F1E6, 0x1F1FF)


@bare_kernel
def _address_end(codes: np.ndarray, table: np.ndarray, at: int) -> int:
    """Where the address ends whose first word stops at `at`, or 0 if this is no address."""
    found = codes[at] == _COLON and codes[at + 1] == _SLASH
    found |= codes[at] == _DOT and at >= 3 and codes[at - 1] == codes[at - 2] == codes[at - 3] == 119
    dotted = False
    end = at
    while 32 < codes[end] < 127 and (found or end < at + _LOOK_AHEAD):
        if codes[end] == _DOT:
            dotted = kind_of(table, codes[end + 1]) == LOWER and kind_of(table, codes[end + 2]) == LOWER
        elif codes[end] == _AT:
            found |= kind_of(table, codes[end - 1]) <= DIGIT and kind_of(table, codes[end + 1]) <= DIGIT
        elif codes[end] == _SLASH:
            found |= dotted
        end += 1
    while found and kind_of(table, codes[end - 1]) > DIGIT and codes[end - 1] != _SLASH:
        end -= 1
    return end if found else 0


@bare_kernel
def _is_elision(codes: np.ndarray, table: np.ndarray, start: int, at: int) -> bool:
    """Whether the apostrophe at `at` ends a word of its own, as in l'eau, qu'il and dell'acqua."""
    last = table[min(codes[at - 1], LAST)] & FOLD_MASK
    if at - start == 1:
        return last in (99, 100, 106, 108, 109, 110, 115, 116)  # c d j l m n s t
    before = table[min(codes[at - 2], LAST)] & FOLD_MASK
    long_rest = kind_of(table, codes[at + 2]) <= UPPER and kind_of(table, codes[at + 3]) <= UPPER
    return (before == 113 and last == 117) or (long_rest and last in (108, 110))  # qu, or -l and -n


@bare_kernel
def find_tokens(
    codes: np.ndarray, at: int, stop: int, table: np.ndarray, words: Words, tokens: np.ndarray, count: int
) -> int:
    """Write the tokens of `codes[at:stop]` from row `count` on, and return the next free row."""
    tag_end = -1
    while at < stop:
        kind = kind_of(table, codes[at])
        if kind >= JOINER or kind == MARK:
            at += 1
            continue
        start = at
        key = SEED
        lead = codes[start - 1]
        if kind <= DIGIT:
            in_tag = lead == _HASH or start == tag_end
            while True:
                while not in_tag and 97 <= codes[at] <= 122:  # most letters need no table
                    key = extend(key, np.uint64(codes[at]))
                    at += 1
                entry = table[min(codes[at], LAST)]
                while entry >> 24 <= MARK:
                    if entry & FOLD_MASK:
                        key = extend(key, np.uint64(entry & FOLD_MASK))
                    at += 1
                    following = table[min(codes[at], LAST)]
                    if in_tag and entry >> 24 == LOWER and following >> 24 == UPPER:
                        tag_end = at  # #SaveOurBus is three words
                        break
                    entry = following
                spelled = at
                after = codes[at]
                if after == 32 or kind_of(table, codes[at + 1]) > DIGIT:
                    break
                if kind == DIGIT and after in (_DOT, _COMMA) and kind_of(table, codes[at + 1]) == DIGIT:
                    key = extend(key, np.uint64(after))
                    at += 1
                elif after in (39, 0x2019, 0xB4) and not _is_elision(codes, table, start, at):
                    at += 1
                    short = kind_of(table, codes[at + 1]) > DIGIT or kind_of(table, codes[at + 2]) > DIGIT
                    if short and codes[at] | 32 != 116:  # anything but n't
                        while kind_of(table, codes[at]) <= UPPER:  # 's, 'll and 've add nothing to a word
                            at += 1
                        break
                else:
                    break
            after = codes[at]
            if lead == _AT:
                while codes[at] == 95 or kind_of(table, codes[at]) <= DIGIT:
                    at += 1
                kind = ADDRESS
            elif lead == _LESS and (after == _GREATER or (after == _PLUS and at == start + 1)):
                while after == _PLUS and kind_of(table, codes[at + 1]) <= DIGIT:  # <br>, and R's <U+00A0>
                    at += 1
                at += after == _PLUS
                kind = ADDRESS
            elif after == _SEMICOLON and (lead == _AMPERSAND or (lead == _HASH and kind == DIGIT)):
                kind = ADDRESS
            elif after in (_DOT, _COLON, _AT) and 32 < codes[at + 1] < 127:
                end = _address_end(codes, table, at)
                if end > at:
                    at = end
                    kind = ADDRESS
            end = at
        else:
            # Without spaces to go by, Han is read in overlapping pairs and kana in runs.
            at += 1
            if kind == HAN:
                paired = kind_of(table, codes[at]) == HAN
                end = at + paired
                if paired and kind_of(table, codes[end]) != HAN:
                    at = end
            else:
                while kind in (KATAKANA, HIRAGANA) and kind_of(table, codes[at]) == kind:
                    at += 1
                end = at
                if _FLAG_LETTERS[0] <= min(codes[start], codes[at]) <= max(codes[start], codes[at]) <= _FLAG_LETTERS[1]:
                    at = end = at + 1
            spelled = end
            for each in range(start, end):
                key = extend(key, np.uint64(table[min(codes[each], LAST)] & FOLD_MASK))
            while kind == EMOJI and (
                kind_of(table, codes[at]) == JOINER or (codes[at - 1] == 0x200D and kind_of(table, codes[at]) == EMOJI)
            ):
                at = end = at + 1
        tokens[count, START] = start
        tokens[count, END] = end
        tokens[count, WORD] = 0 if kind == ADDRESS else number_of(words, key, codes, table, start, spelled)
        tokens[count, KIND] = kind
        count += 1
    return count
