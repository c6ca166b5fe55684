"""What is known of each word in each language."""

from collections.abc import Callable
from functools import cache

import numpy as np

from whisk_core.hashing import KeyTable
from whisk_core.remembered import remembered
from whisk_core.text import word_lists
from whisk_core.text.characters import word_keys

# A tie goes to the earlier language.
_NAMES = {
    "en": "english", "zh": "chinese", "ja": "japanese", "de": "german", "fr": "french", "es": "spanish",
    "it": "italian", "pt": "portuguese", "nl": "dutch", "sv": "swedish", "da": "danish", "nb": "norwegian",
    "fi": "finnish", "pl": "polish", "cs": "czech", "hu": "hungarian", "ro": "romanian", "ru": "russian",
    "uk": "ukrainian", "bg": "bulgarian", "el": "greek", "tr": "turkish", "ar": "arabic", "fa": "persian",
    "he": "hebrew", "hi": "hindi", "id": "indonesian", "ca": "catalan", "sk": "slovak", "ko": "korean",
}  # fmt: skip
LANGUAGES = tuple(_NAMES)
UNDECIDED, ENGLISH, CHINESE, JAPANESE = range(-1, 3)

# A word's traits: one bit for each language in which it is a stop word, then these.
SILENT, NEGATION, STANCE, TITLE, ABBREVIATION, BEFORE_NUMBER, BEFORE_ORDINAL, SIGN_OFF, CLOSING, PARTICLE, NOD = (
    1 << bit for bit in range(40, 51)
)


@cache
def stop_words(language: str) -> frozenset[str]:
    """A language's stop words. Negations are not among them: opinions turn on those."""
    if language == "en":
        listed = (word_lists.ENGLISH_SILENT + word_lists.ENGLISH_STOP).split()
    else:
        from stop_words import get_stop_words

        listed = get_stop_words(language) + word_lists.MORE_STOP_WORDS.get(language, "").split()
    return frozenset(listed) - frozenset(word_lists.NEGATIONS.split())


def stemmer(language: str) -> Callable[[list[str]], list[str]]:
    """Snowball's stemmer for lower-case words; where it has none, words are their own stems."""
    import Stemmer

    name = _NAMES[language]
    return Stemmer.Stemmer(name, 0).stemWords if name in Stemmer.algorithms() else list


@remembered("stop_words", "whisk_core.hashing", "whisk_core.text.characters", "whisk_core.text.word_lists")
def trait_table() -> KeyTable:
    lists = {1 << bit: sorted(stop_words(language)) for bit, language in enumerate(LANGUAGES)} | {
        SILENT: word_lists.ENGLISH_SILENT.split(),
        NEGATION: word_lists.NEGATIONS.split(),
        STANCE: word_lists.STANCE_WORDS.split(),
        TITLE: word_lists.TITLES.split(),
        ABBREVIATION: word_lists.ABBREVIATIONS.split(),
        BEFORE_NUMBER: word_lists.BEFORE_NUMBERS.split(),
        BEFORE_ORDINAL: word_lists.BEFORE_ORDINALS.split(),
        SIGN_OFF: word_lists.SIGN_OFFS.split(),
        NOD: word_lists.NODS.split(),
        CLOSING: word_lists.CLOSINGS.split(),
    }
    keys, word = np.unique(word_keys([word for words in lists.values() for word in words]), return_inverse=True)
    traits = np.zeros(len(keys), np.int64)
    np.bitwise_or.at(traits, word, np.repeat(list(lists), [len(words) for words in lists.values()]))
    return KeyTable(keys, traits)


@cache
def particle_table() -> np.ndarray:
    """Whether each code point is a Chinese particle or pronoun. A pair that holds one is seldom a word."""
    table = np.zeros(0x10000, np.bool_)
    table[list(map(ord, word_lists.HAN_PARTICLES))] = True
    return table
