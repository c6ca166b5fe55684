import pytest

from whisk_core.news import finish, refine
from whisk_core.news.sentences import whole_job
from whisk_core.quotes.spans import quote_of
from whisk_schemas.inputs import Text
from whisk_schemas.settings import make_settings
from whisk_schemas.stages import Candidate, Candidates

STORM, FLOOD = "A storm hit the valley.", "The river flooded the farms."
RESCUE, REPAIR = "Boats rescued the cattle.", "Engineers rebuilt the dam."


def ordered(order, stories, chosen):
    """Order the sentences `chosen`, each given with the index of its story, as the stages would."""
    texts = [Text(text, str(number), time=time) for number, (time, text) in enumerate(stories)]
    job = whole_job(texts, make_settings(order=order))
    candidates = []
    for number, sentence in chosen:
        start = texts[number].text.index(sentence)
        candidates.append(Candidate(quote_of(job.excerpts[number], start, start + len(sentence), 0), number, 1))
    found = refine(Candidates("", 0, 0, [], candidates), job)
    return [quote.text for quote in finish([each.quote for each in candidates], job.settings, [(None, found)])]


def test_by_date_then_place_with_undated_texts_last():
    stories = [(None, REPAIR), (2, RESCUE), (1, f"{STORM} {FLOOD}")]
    chosen = [(0, REPAIR), (2, FLOOD), (1, RESCUE), (2, STORM)]
    assert ordered("chronological", stories, chosen) == [STORM, FLOOD, RESCUE, REPAIR]
    assert ordered("first-sentence", stories, chosen) == [REPAIR, RESCUE, STORM, FLOOD]


@pytest.mark.parametrize("order", ["experts", "search"])
def test_what_followed_a_sentence_in_its_source_outweighs_dates(order):
    stories = [(1, f"{STORM} {FLOOD}"), (2, f"{FLOOD} {RESCUE}"), (3, f"{STORM} {FLOOD} {RESCUE}")]
    assert ordered(order, stories, [(1, RESCUE), (2, FLOOD), (0, STORM)]) == [STORM, FLOOD, RESCUE]


def test_the_salesman_keeps_like_sentences_together():
    chain = [
        "Rain soaked the fields.",
        "The fields feed the cattle.",
        "The cattle crowd the barn.",
        "The barn has mice.",
    ]
    stories = [(0, f"Listen. {chain[0]}"), (2, f"Listen. {chain[1]}"), (1, f"Listen. {chain[2]}"), (3, chain[3])]
    chosen = [(number, chain[number]) for number in (2, 0, 3, 1)]
    assert ordered("tsp", stories, chosen) == chain
    assert ordered("tsp-lead", stories, chosen) == chain[::-1]
