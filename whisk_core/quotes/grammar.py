"""What each token does in its sentence, guessed from word lists, capitals and its neighbours."""

import numpy as np

from whisk_core.jit import bare_kernel
from whisk_core.quotes.cues import (
    ADJECTIVE,
    ADVERB,
    ARTICLE,
    BEFORE_VERB,
    CAPITAL,
    CLITIC,
    CONTENT,
    FILLER,
    GERUND,
    GREETING,
    INFLECTED,
    JOINED,
    LINK,
    NAMEABLE,
    NEGATION,
    PARTICIPLE,
    PERSONAL,
    PLURAL,
    POINTER,
    STOP,
    THAT,
    TIED,
    VAGUE,
    VERB,
)
from whisk_core.text.analysis import Analysis
from whisk_core.text.characters import HAN, KATAKANA, UPPER, character_table, kind_of

# Roles. An ACTION is a verb, a STATE its -ed or -ing form, and a WORD one whose class is not known.
NONE, NOUN, NAME, WORD, QUALITY, DECLINED, STATE, ACTION, MANNER, ROLES = range(10)
_ENGLISH, _GERMAN, _OTHER = range(3)
_LANGUAGES = {"en": _ENGLISH, "de": _GERMAN}
_SPACE, _HYPHEN, _APOSTROPHE, _CURLY_APOSTROPHE, _AMPERSAND, _SLASH, _HARD_SPACE = map(ord, " -'’&/\xa0")
_E, _I, _S, _U = map(ord, "eisu")


def parse(analysis: Analysis, codes: np.ndarray, start: np.ndarray, end: np.ndarray, cues: np.ndarray) -> np.ndarray:
    """Each token's role. What is learnt on the way is added to `cues`."""
    languages = np.array([_LANGUAGES.get(language, _OTHER) for language in analysis.languages], np.int8)
    roles = np.zeros(len(cues), np.int8)
    _parse(
        (analysis.token_ends, analysis.sentence_signature, languages[analysis.sentence_text]),
        (start, end, analysis.stop, analysis.negation[analysis.word]),
        codes,
        character_table(),
        cues,
        roles,
    )
    return roles


@bare_kernel
def _parse(
    sentences: tuple[np.ndarray, ...],
    tokens: tuple[np.ndarray, ...],
    codes: np.ndarray,
    table: np.ndarray,
    cues: np.ndarray,
    roles: np.ndarray,
) -> None:
    token_ends, signature, languages = sentences
    start, end, stop, negation = tokens
    for sentence in range(len(languages)):
        first, last = token_ends[sentence], token_ends[sentence + 1] - 1
        for at in range(first, last + 1):
            kind, size = kind_of(table, codes[start[at]]), end[at] - start[at]
            content = (not stop[at]) & (cues[at] & (VAGUE | FILLER | PERSONAL | GREETING) == 0)
            lettered = ((kind <= UPPER) | (kind == HAN) | (kind == KATAKANA)) & ((size > 1) | (kind == UPPER))
            cues[at] |= STOP * stop[at] | NEGATION * negation[at] | CONTENT * content | CAPITAL * (kind == UPPER)
            cues[at] |= NAMEABLE * (content & lettered & (not negation[at]) & (not signature[sentence]))
            if size > 2 and codes[end[at] - 1] == _S:
                cues[at] |= _ending_in_s(codes[end[at] - 2])
            if at < last:
                cues[at] |= _bond(start[at + 1] - end[at], codes[end[at]])

        before, role = 0, NONE
        for at in range(first, last + 1):
            cue = cues[at]
            after = cues[at + 1] if cue & JOINED else 0
            if not cue & NAMEABLE:
                role = NONE
            elif languages[sentence] == _ENGLISH:
                role = _english_role(before, role, cue, after, at == first)
            elif languages[sentence] == _GERMAN:
                role = _german_role(cue, after, at == first, codes[end[at] - 1])
            else:
                role = _other_role(before, cue, after, at == first)
            roles[at] = role
            before, role = (cue, role) if cue & JOINED else (0, NONE)


@bare_kernel
def _ending_in_s(previous: int) -> int:
    if (previous == _APOSTROPHE) | (previous == _CURLY_APOSTROPHE):
        return CLITIC
    return PLURAL * ((previous != _S) & (previous != _U) & (previous != _I))


@bare_kernel
def _bond(gap: int, code: int) -> int:
    """How a token holds to the next, given the first character between them."""
    space = (code == _SPACE) | (code == _HARD_SPACE)
    mark = (code == _APOSTROPHE) | (code == _CURLY_APOSTROPHE) | (code == _AMPERSAND) | (code == _SLASH)
    return JOINED * ((gap <= 0) | ((gap == 1) & (space | mark))) | (JOINED | TIED) * ((gap == 1) & (code == _HYPHEN))


@bare_kernel
def _takes_object(after: int) -> bool:
    return (after & (ARTICLE | POINTER | PERSONAL) > 0) & (after & (LINK | THAT) != LINK) & (after & THAT == 0)


@bare_kernel
def _english_role(before: int, role_before: int, cue: int, after: int, initial: bool) -> int:
    """A word keeps its commonest class unless a neighbour says otherwise. A word that is not listed is a noun."""
    starts_name = after & CAPITAL and after & NAMEABLE and not cue & (VERB | ADVERB)
    if cue & CAPITAL and (starts_name or role_before == NAME or not (initial or cue & (VERB | INFLECTED | ADVERB))):
        return NAME
    if cue & ADJECTIVE:
        return QUALITY
    if cue & ADVERB:
        return MANNER
    introduced = (before & ARTICLE > 0) | (role_before == QUALITY)
    if before & BEFORE_VERB or (_takes_object(after) and (cue & (GERUND | PARTICIPLE) or not introduced)):
        return ACTION if role_before != NOUN or cue & (VERB | INFLECTED | GERUND | PARTICIPLE) else WORD
    if cue & (GERUND | PARTICIPLE):
        return NOUN if cue & GERUND and (introduced or role_before == NAME) and not after & NAMEABLE else STATE
    if cue & (VERB | INFLECTED):
        return NOUN if introduced and not before & POINTER else ACTION
    return WORD if role_before == NOUN and before & PLURAL else NOUN  # "prices rise", or "sales report"


@bare_kernel
def _german_role(cue: int, after: int, initial: bool, ending: int) -> int:
    if after & CAPITAL and after & NAMEABLE and (initial or not cue & CAPITAL):
        return QUALITY if ending == _E else DECLINED
    return NOUN if cue & CAPITAL else ACTION


@bare_kernel
def _other_role(before: int, cue: int, after: int, initial: bool) -> int:
    if cue & CAPITAL and not initial:
        return NAME
    if before & ARTICLE:
        return NOUN
    return ACTION if _takes_object(after) and not after & LINK else WORD
