"""What a query asks about: its words, less those that only ask."""

import numpy as np

from whisk_core.text.analysis import Analysis, analyze
from whisk_core.text.characters import word_keys
from whisk_core.text.languages import stemmer

_ASKING_WORDS = """
summarize summarise summary discuss discussed discussing discussion debate talk talked talking say says said think
thinks thought opinion opinions view views mention mentioned comment comments respond responded response elaborate
elaborated explain explained tell feel people regarding concerning according conclusion
"""
_ASKING = frozenset(_ASKING_WORDS.split())
_MOST_WORDS = 64


def query_words(query: str) -> list[str]:
    """The words to look for. A query made only of stop words is taken as it is."""
    analysis = analyze([query])
    everything = [analysis.words[word] for word in analysis.word.tolist()]
    skipped = (analysis.stop | analysis.negation[analysis.word]).tolist()
    content = [word for word, skip in zip(everything, skipped, strict=True) if not skip]
    return list(dict.fromkeys([word for word in content if word not in _ASKING] or content or everything))[:_MOST_WORDS]


def matching_stems(words: list[str], analysis: Analysis) -> np.ndarray:
    """For each stem of the texts, the place in `words` of the word that it matches, or -1.

    A query is too short to tell its language, so it is stemmed in each language of the texts.
    """
    matches = np.full(len(analysis.stems), -1)
    keys = word_keys(analysis.stems)
    for forms in (*(stemmer(language)(words) for language in dict.fromkeys(analysis.languages)), words):
        for place, key in enumerate(word_keys(forms)):
            matches[keys == key] = place
    for place, word in enumerate(words):
        # One Han character is found in its pairs, and an Arabic word behind its article.
        if (len(word) == 1 and "\u3400" <= word <= "\u9fff") or (len(word) > 2 and "\u0621" <= word[0] <= "\u064a"):
            matches[[word in stem for stem in analysis.stems]] = place
    return matches
