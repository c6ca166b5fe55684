"""Invented texts for the tests of the graph methods."""

import nltk
import pytest

from whisk_schemas.inputs import Text


def _has_models():
    try:
        nltk.data.find("taggers/averaged_perceptron_tagger_eng/")
        nltk.data.find("tokenizers/punkt_tab/english/")
    except LookupError:
        return False
    return True


needs_models = pytest.mark.skipif(not _has_models(), reason="needs `whisk models install`")

BUS = [
    "The night bus service is vital for nurses.",
    "Without the night bus service I would lose my job at the depot and my flat as well.",
    "Cutting the night bus service saves almost nothing.",
    "I hope that the night bus service is still running next winter.",
    "Our night bus service is full by midnight.",
    "Students say the night bus service is their one safe ride home.",
]
FLOOD = [
    "A higher flood wall would protect Mill Lane.",
    "Insurers refuse us cover until the flood wall is rebuilt.",
    "The old flood wall leaked in two places last March.",
    "Engineers promised a flood wall years ago.",
]
ROOMS = [
    "The room was clean.",
    "Our view was dull, but the room was clean.",
    "I am glad the room was clean.",
    "The room was quiet.",
    "At night the room was quiet.",
    "The staff were kind.",
    "The carpets were filthy.",
]
HEARING = [
    Text(text, id=f"u{number}", author=f"Speaker {speaker}", meta={"position": 60.0 * number})
    for number, (speaker, text) in enumerate(
        [
            (1, "Thank you, Madam Chair."),
            (2, "I came here from the coast."),
            (2, "Ferry fares have doubled. Islanders cannot pay the ferry fares that this bill allows."),
            (1, "One minute left."),
            (2, "So I urge a cap."),
            (3, "Let me answer that at some length, since the operators have costs of their own to meet each year."),
            (2, "They also have subsidies."),
        ]
    )
]
