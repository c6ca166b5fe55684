"""The relevance filter: logistic regression on how often a text uses each keyword and its synonyms."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array

from whisk_core.news.terms import tally
from whisk_core.text.characters import word_keys
from whisk_core.text.scan import scan
from whisk_core.text.tokens import WORD
from whisk_core.text.word_lists import PLACEHOLDERS
from whisk_schemas.inputs import Rejection, Texts
from whisk_schemas.settings import Settings
from whisk_schemas.trained import FilterModel

REASON = "irrelevant"


def apply_filter(batch: Texts, settings: Settings) -> Texts:
    """Move off-topic texts to the batch's rejections. Empty texts pass, to be counted as empty."""
    model = settings.rank_options.filter
    assert model is not None
    features, lengths = keyword_features([text.text for text in batch.texts], [each.words for each in model.keywords])
    kept, rejected = [], list(batch.rejected)
    for text, relevant, length in zip(batch.texts, _verdicts(features, model), lengths, strict=True):
        if relevant or not length or text.text.strip().lower() in PLACEHOLDERS:
            kept.append(text)
        else:
            rejected.append(Rejection(REASON))
    return replace(batch, texts=kept, rejected=rejected)


def is_relevant(texts: Sequence[str], model: FilterModel) -> np.ndarray:
    return _verdicts(keyword_features(texts, [each.words for each in model.keywords])[0], model)


def _verdicts(features: csr_array, model: FilterModel) -> np.ndarray:
    return features @ np.array([keyword.weight for keyword in model.keywords], float) + model.intercept > 0


def keyword_features(texts: Sequence[str], groups: Sequence[Sequence[str]]) -> tuple[csr_array, np.ndarray]:
    """log(1 + n) for the n uses of each group's words in each text, and each text's number of words.

    Words are matched by spelling. A stem depends on the language of the texts beside it, and so on batch cuts.
    """
    scanned = scan(texts)
    word, text = scanned.tokens[:, WORD], np.repeat(np.arange(len(texts)), np.diff(scanned.token_ends))
    lengths = np.bincount(text[word > 0], minlength=len(texts))
    keys, listed = np.unique(word_keys([each for group in groups for each in group]), return_inverse=True)
    group_of = np.repeat(np.arange(len(groups)), np.array(list(map(len, groups)), int))
    members = tally(listed, group_of, (len(keys), len(groups))).sign()
    found = np.isin(scanned.keys, keys)[word]
    features = tally(text[found], np.searchsorted(keys, scanned.keys[word[found]]), (len(texts), len(keys))) @ members
    features.sort_indices()  # so that a text's sum is the same in any batch
    features.data = np.log1p(features.data)
    return features, lengths
