"""A theme's label: the phrases that best tell it from the rest of the stream, spelt as people wrote them."""

from typing import NamedTuple

import numpy as np

from whisk_core.quotes import cues
from whisk_core.quotes.grammar import NAME
from whisk_core.quotes.phrases import CLOSES, Phrases, find_phrases, places_of
from whisk_core.quotes.reading import BOILERPLATE_TOKENS, Reading
from whisk_core.quotes.speakers import called_on, runs_meeting, speaker_words
from whisk_core.quotes.unspaced import mark_words

KEYWORDS = 8
PROCEDURE_LABEL, MIXED = "meeting procedure", "mixed: "
_ANCHORS = 14  # the most telling words, around which phrases are looked for
_SHORTLIST = 60
_SAME_START = 6
_MOST_PARTS, _MAX_CHARACTERS = 3, 52
_ENOUGH_COVERAGE = 0.55
_FEW_TEXTS = 5
_STRAY = 0.1  # a phrase that fewer of the texts use is an aside
_LOOSE, _COMMON = 0.32, 0.4  # a mean cosine with the centre, and a share of the texts
_FEWEST_JOINED, _JOINED_SHARE = 3, 0.15
_WEAK = cues.WEAK | cues.PROCEDURE | cues.ASIDE | cues.SEQUEL | cues.BACKWARD


class Phrase(NamedTuple):
    text: str
    score: float
    share: float  # of the theme's texts that use it
    texts: int  # of those read
    shape: float
    mark: int
    stems: set[int]  # of its content words
    weak: bool  # a lone word that is too general to add anything


class Naming(NamedTuple):
    labels: list[str]  # best first
    parts: list[Phrase]  # of the best label
    keywords: list[Phrase]  # best first, those parts among them


def label(reading: Reading) -> tuple[list[str], list[str]]:
    """Labels, best first, and keywords."""
    naming = name(reading)
    return naming.labels, [phrase.text for phrase in naming.keywords]


def name(reading: Reading) -> Naming:
    if not len(reading.sentence):
        return Naming([], [], [])
    languages, places = reading.analysis.languages, places_of(reading)
    unspaced = ("zh" in languages or "ja" in languages) and mark_words(reading, places)
    speakers = speaker_words(reading)
    telling = _telling(reading, places) * (1 - 0.9 * called_on(reading) if speakers else 1)
    least = max(np.sort(telling)[-_ANCHORS:].item(0), 1e-12)
    anchored = (telling >= least)[reading.analysis.stem] & (reading.cues & cues.NAMEABLE > 0) & _own_words(reading)
    found = find_phrases(reading, places, telling, anchored, unspaced) if anchored.any() else None
    phrases = _joined(reading, found, _choose(reading, found, speakers)) if found else []
    if not phrases:
        return Naming([_opening_words(reading)], [], [])
    if speakers and runs_meeting(reading):
        kinds = [f"{PROCEDURE_LABEL}: {phrase.text}" for phrase in phrases if phrase.text.islower()]
        return Naming([PROCEDURE_LABEL, *kinds], [], phrases)

    comma = "、" if unspaced else "، " if languages[0] in ("ar", "fa") else ", "
    parts = _parts(reading, phrases)
    if mixed := _is_mixed(reading, parts):
        more = [phrase for phrase in phrases if phrase not in parts and phrase.shape > 0.5 and not phrase.weak]
        parts = (parts + [phrase for phrase in more if len(phrase.stems) == 1])[:_MOST_PARTS]
    texts, others = [part.text for part in parts], [phrase.text for phrase in phrases if phrase not in parts]
    labels = [texts, *([*texts[: _MOST_PARTS - 1], other] for other in others[:4]), texts[:1]]
    prefix = MIXED if mixed else ""
    return Naming(list(dict.fromkeys(prefix + comma.join(each) for each in labels)), parts, phrases)


def _telling(reading: Reading, places: np.ndarray) -> np.ndarray:
    """For each stem, how well it would name the theme."""
    stem, stems = reading.analysis.stem, reading.stems
    uses = np.bincount(stem)
    usable = np.bincount(stem, reading.cues & (cues.NAMEABLE | cues.TITLE) == cues.NAMEABLE) * 2 > uses
    noun = (np.bincount(stem, places[:, CLOSES]) + 0.4) / (uses + 1)
    strength = np.where(reading.cues[stems.token] & _WEAK, 0.12, 1.0)
    return stems.salience * usable * (0.5 + noun) * strength * (0.1 + np.maximum(stems.closeness, 0))


def _own_words(reading: Reading) -> np.ndarray:
    """The tokens outside boilerplate's later copies, in which every run of words would look like a set phrase."""
    own = reading.lengths < BOILERPLATE_TOKENS
    own[reading.originals] = True
    return own[reading.sentence]


def _choose(reading: Reading, phrases: Phrases, speakers: set[str]) -> list[Phrase]:
    """The best phrases that share no word, less the names of a meeting's own speakers."""
    chosen: list[Phrase] = []
    used: set[int] = set()
    roots: set[str] = set()
    said = ""
    stems = np.where(reading.content, reading.analysis.stem, -1)
    best = (-phrases.scores).argsort(kind="stable")[:_SHORTLIST]
    columns = (
        phrases.first,
        phrases.lengths,
        phrases.scores,
        phrases.shares,
        phrases.texts,
        phrases.shapes,
        phrases.marks,
    )
    for first, length, *figures in zip(*(column[best].tolist() for column in columns), strict=True):
        own = set(stems[first : first + length].tolist()) - {-1}
        if not used.isdisjoint(own):
            continue
        text = _spelling(reading, first, first + length - 1)
        words = text.lower().split()
        # Stemmers miss some pairs, such as "bus" and "buses", or "recycle" and "recycling".
        own_roots = {word.removesuffix("es")[:_SAME_START] for word in words if len(word) > 2}
        if len(text) > _MAX_CHARACTERS or "".join(words) in said or not roots.isdisjoint(own_roots):
            continue
        if reading.roles.item(first) == NAME and speakers.issuperset(words):
            continue
        used, roots, said = used | own, roots | own_roots, f"{said} {''.join(words)}"
        chosen.append(Phrase(text, *figures, own, length == 1 and reading.cues.item(first) & _WEAK > 0))  # type: ignore[call-arg]
        if len(chosen) == KEYWORDS:
            break
    return chosen


def _joined(reading: Reading, found: Phrases, chosen: list[Phrase]) -> list[Phrase]:
    """Where many texts put the two best phrases together, "charged a fee" reads better than "fee, charged"."""
    if len(chosen) < 2 or chosen[1].texts < _FEWEST_JOINED:
        return chosen
    one, other = chosen[:2]
    texts = found.texts * (found.marks == one.mark + other.mark) * (found.shapes > 0.1)
    best = int(texts.argmax())
    if texts[best] < max(_FEWEST_JOINED, _JOINED_SHARE * max(one.texts, other.texts)):
        return chosen
    first = found.first.item(best)
    text = _spelling(reading, first, first + found.lengths.item(best) - 1)
    return [one._replace(text=text, stems=one.stems | other.stems), *chosen[2:]]


def _parts(reading: Reading, phrases: list[Phrase]) -> list[Phrase]:
    """The best phrase, and more where it is a lone word, few of the texts use it, or other themes use it too."""
    first, few = phrases[0], len(reading.excerpts) <= _FEW_TEXTS
    in_stream = min(map(reading.stems.stream_shares.item, first.stems)) * reading.job.stream_size
    here = first.share * float(reading.text_weights @ [excerpt.copies for excerpt in reading.excerpts])
    everywhere = in_stream > max(2.5 * here, 0.1 * reading.job.stream_size)
    parts, missed, room = [first], 1 if everywhere else 1 - first.share, _MAX_CHARACTERS - len(first.text)
    for phrase in phrases[1:]:
        wanting = len(parts) == 1 and (everywhere or len(first.stems) == 1)
        if len(parts) == _MOST_PARTS or (missed < 1 - _ENOUGH_COVERAGE and not wanting):
            break
        shared = few or (phrase.texts > 1 and phrase.share > min(_STRAY, 0.3 * first.share))
        reads_well = not phrase.weak and (phrase.shape > 0.55 * first.shape or (wanting and phrase.share > 2 * _STRAY))
        telling = phrase.score > (0.03 if wanting or everywhere else 0.12) * first.score
        if shared and reads_well and telling and len(phrase.text) + 2 <= room:
            parts.append(phrase)
            missed, room = missed * (1 - 0.6 * phrase.share), room - len(phrase.text) - 2
    return parts


def _is_mixed(reading: Reading, parts: list[Phrase]) -> bool:
    """Whether a plain label would overstate: few texts use its words, or they are loosely alike and most do not."""
    fits, share = [excerpt.fit for excerpt in reading.job.excerpts], max(part.share for part in parts)
    holders = max((reading.stems.holders.item(stem) for part in parts for stem in part.stems), default=0)
    rare = holders < _STRAY * reading.text_weights.sum()
    return len(fits) > _FEW_TEXTS and (rare or (share < _COMMON and sum(fits) / len(fits) + 0.25 * share < _LOOSE))


def _spelling(reading: Reading, first: int, last: int) -> str:
    """A run of tokens as it was written, without capitals that only start a sentence or shout."""
    analysis, text = reading.analysis, reading.text.item(first)
    opening = analysis.token_ends.item(reading.sentence.item(first))
    if first > opening and analysis.words[analysis.word.item(first)] == "not":
        first -= analysis.words[analysis.word.item(first - 1)] in ("do", "does", "did", "should", "will")
    source = analysis.texts[text]
    spelt = source[analysis.token_start.item(first) : analysis.token_end.item(last)]
    shouted = spelt.isupper() and (len(spelt) > 5 or source.isupper())
    starts_sentence = first == opening and spelt[1:].islower() and analysis.languages[text] != "de"
    return spelt.lower() if shouted or starts_sentence else spelt


def _opening_words(reading: Reading) -> str:
    """For a theme of emoji, numbers or stop words."""
    words = reading.analysis.sentence(int(np.argmax(reading.weights))).split()
    return " ".join(words[:5])[:_MAX_CHARACTERS]
