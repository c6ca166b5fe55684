"""Training the relevance filter from a few labelled texts, and measuring it on texts that it has not seen."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from whisk_core.news.background import log_likelihood_ratios
from whisk_core.news.terms import Terms, find_terms
from whisk_core.relevance import is_relevant, keyword_features
from whisk_core.text.analysis import analyze, word_vectors
from whisk_core.text.languages import stemmer, stop_words
from whisk_core.text.table import subwords, unit
from whisk_schemas.errors import WhiskError
from whisk_schemas.trained import FilterModel, Keyword

FOLDS = 5
KEYWORDS = 50
SYNONYMS = 8
MIN_SYNONYM_COSINE = 0.6
STRENGTHS = (0.1, 0.3, 1, 3, 10)  # the inverse of the L1 penalty


def train_filter(
    texts: Sequence[str], relevant: Sequence[bool], article: str = "", keywords: Sequence[str] = ()
) -> FilterModel:
    """The keywords are those given, the article's commonest words, and the words that best mark the relevant texts."""
    texts, labels = _distinct(texts, relevant)
    _require(labels, 2)
    terms = find_terms(analyze([*texts, article, "\n".join(keywords)]), lemmas=False)
    groups = _with_synonyms(terms, _keywords(terms, labels))
    features = keyword_features(texts, groups)[0].toarray()
    if not features.any():
        raise WhiskError("no word sets the relevant texts apart; label more texts, or give keywords or an article")
    # One scale for all, so that the penalty means the same for tweets and pages but still falls hardest on rare words.
    scale = features.std(axis=0).max() or 1
    model = _fit(features / scale, labels, min(STRENGTHS, key=lambda each: _loss(features / scale, labels, each)))
    weighed = [Keyword(group, float(weight)) for group, weight in zip(groups, model.coef_[0] / scale, strict=True)]
    kept = sorted((keyword for keyword in weighed if keyword.weight), key=lambda keyword: -keyword.weight)
    return FilterModel(1, float(model.intercept_[0]), tuple(kept))


def cross_validate(
    texts: Sequence[str], relevant: Sequence[bool], article: str = "", keywords: Sequence[str] = (), seed: int = 0
) -> np.ndarray:
    """Each text's verdict from a filter that saw neither it nor a copy of it, even to choose its keywords."""
    _require(_distinct(texts, relevant)[1], FOLDS)
    column, labels, verdicts = np.array(texts, object), np.array(relevant), np.zeros(len(texts), bool)
    for seen, unseen in StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed).split(column, labels, column):
        model = train_filter(column[seen].tolist(), labels[seen].tolist(), article, keywords)
        verdicts[unseen] = is_relevant(column[unseen].tolist(), model)
    return verdicts


def _distinct(texts: Sequence[str], relevant: Sequence[bool]) -> tuple[list[str], np.ndarray]:
    pairs = dict.fromkeys(zip(texts, relevant, strict=True))
    return [text for text, _ in pairs], np.array([label for _, label in pairs], bool)


def _require(labels: np.ndarray, least: int) -> None:
    if min(labels.sum(), (~labels).sum()) < least:
        raise WhiskError(
            f"a filter needs at least {least} different texts of each kind, and about 100 in all; "
            f"found {labels.sum()} relevant and {(~labels).sum()} irrelevant"
        )


def _keywords(terms: Terms, labels: np.ndarray) -> np.ndarray:
    counts = terms.count(terms.analysis.sentence_text, len(labels) + 2)
    held, (in_article, given) = counts[:-2].sign(), counts[-2:].toarray()
    marking = log_likelihood_ratios(
        labels.astype(float) @ held, labels.sum(), (~labels).astype(float) @ held, (~labels).sum()
    )

    def best(values: np.ndarray) -> np.ndarray:
        top = np.argsort(-values, kind="stable")[:KEYWORDS]
        return top[values[top] > 0]

    return np.unique(np.concatenate([np.flatnonzero(given), best(in_article), best(marking)]))


def _with_synonyms(terms: Terms, keywords: np.ndarray) -> list[tuple[str, ...]]:
    """Each keyword, the known words with its stem, its nearest words in the static table, and their plurals."""
    common, common_vectors = _common_words()
    own = sorted(set(terms.analysis.words) - set(common) - stop_words("en"))
    words, vectors = common + own, np.vstack([common_vectors, unit(word_vectors(own))])
    forms: dict[str, list[str]] = {}
    for word, stem in zip(words, stemmer("en")(words), strict=True):
        forms.setdefault(stem, []).append(word)
    spellings = [terms.spellings[keyword] for keyword in keywords]
    groups = []
    for keyword, spelling, cosines in zip(keywords, spellings, unit(word_vectors(spellings)) @ vectors.T, strict=True):
        close = np.flatnonzero(cosines >= MIN_SYNONYM_COSINE)
        near = [spelling, *(words[word] for word in close[np.argsort(-cosines[close], kind="stable")[:SYNONYMS]])]
        seen = [terms.analysis.words[word] for word in np.flatnonzero(terms.of_word == keyword)]
        plurals = [f"{each}s" for each in near if not each.endswith(("s", "ed")) and f"{each}s" not in stop_words("en")]
        groups.append(tuple(dict.fromkeys([*near, *seen, *forms.get(terms.names[keyword], []), *plurals])))
    return groups


@cache
def _common_words() -> tuple[list[str], np.ndarray]:
    whole = {piece[1:].lower() for piece in subwords() if piece[0] == "▁" and len(piece) > 3 and piece[1:].isalpha()}
    words = sorted(whole - stop_words("en"))
    return words, unit(word_vectors(words))


def _fit(features: np.ndarray, labels: np.ndarray, strength: float) -> LogisticRegression:
    # liblinear penalizes the intercept too, unless its column is made large.
    model = LogisticRegression(
        C=strength, l1_ratio=1, solver="liblinear", intercept_scaling=10, random_state=0, max_iter=1000
    )
    return model.fit(features, labels)


def _loss(features: np.ndarray, labels: np.ndarray, strength: float) -> float:
    chances = np.zeros(len(labels))
    for seen, unseen in StratifiedKFold(min(FOLDS, labels.sum(), (~labels).sum())).split(features, labels):
        chances[unseen] = _fit(features[seen], labels[seen], strength).predict_proba(features[unseen])[:, 1]
    return log_loss(labels, chances)
