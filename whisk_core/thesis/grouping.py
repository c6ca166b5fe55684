"""The papers' clusters, over TF-IDF vectors: the thesis's DBSCAN, and SPORK's single links between threads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from whisk_core.jit import kernel
from whisk_core.methods import NOISE
from whisk_core.thesis.recipes import Recipe, recipe_for
from whisk_core.thesis.terms import Terms, inverse_frequencies
from whisk_schemas.inputs import Text
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED

MAX_COMPARISONS = 4e9  # of one text's word with another's; past this, only every n-th text can be a neighbour
_POST_FIELDS = ("link_id", "story_id", "thread")  # where exports name the post that a comment is under
_ROUNDING = 1e-9


def group(texts: Sequence[Text], settings: Settings) -> np.ndarray:
    """A cluster for each text; NOISE for those in none, and UNTHEMED for those with nothing but stop words."""
    recipe = recipe_for(settings)
    if recipe.grouping == "single-link":
        return _link_threads(texts, recipe)
    return _dbscan([text.text for text in texts], recipe, recipe.min_points)


def _link_threads(texts: Sequence[Text], recipe: Recipe) -> np.ndarray:
    """Cutting a single-link tree at a distance gives what DBSCAN gives when every point is a core point."""
    tops, thread = np.unique(_top_level(texts), return_inverse=True)
    labels = _dbscan([texts[top].text for top in tops], recipe, 1)
    wordless = labels == UNTHEMED
    labels[wordless] = len(tops) + np.flatnonzero(wordless)  # such a comment's replies still belong together
    labels = labels[thread]
    sizes = np.bincount(labels)[labels]
    return np.where(wordless[thread] & (sizes == 1), UNTHEMED, np.where(sizes < recipe.min_points, NOISE, labels))


def _top_level(texts: Sequence[Text]) -> np.ndarray:
    """The comment at the head of each text's thread. A reply to a post, or to a missing text, heads its own."""
    metas = [text.meta for text in texts if text.meta]
    posts = {str(meta[field]).removeprefix("t3_") for meta in metas for field in _POST_FIELDS if field in meta}
    if len(openers := [text.id for text in texts if text.parent is None]) == 1:
        posts.add(str(openers[0]))
    places = {text.id: place for place, text in enumerate(texts) if text.id is not None and text.id not in posts}
    above = np.array([places.get(text.parent or "", place) for place, text in enumerate(texts)], np.int64)
    for _ in range(len(texts).bit_length()):  # each round doubles the distance climbed, and a loop of replies ends too
        above = above[above]
    return above


def _dbscan(texts: Sequence[str], recipe: Recipe, min_points: int) -> np.ndarray:
    places: dict[str, int] = {}
    place = np.array([places.setdefault(text, len(places)) for text in texts], np.int64)
    copies = np.bincount(place)
    terms = Terms(list(places), recipe)
    text, term, counts = terms.pairs(terms.text)
    labels = np.full(len(places), UNTHEMED)
    if recipe.grouping in ("none", "themes") or not len(text):
        labels[text] = 0
        return labels[place]

    from scipy.sparse import csr_array
    from sklearn.cluster import DBSCAN

    values = counts * inverse_frequencies(np.bincount(term, copies[text]), len(texts))[term]
    values /= np.sqrt(np.bincount(text, values**2))[text]
    worded, row = np.unique(text, return_inverse=True)
    links = _links(row, term, values, copies[worded], 1 - recipe.epsilon - _ROUNDING, min_points)
    links = np.unique(np.concatenate([links @ (len(worded), 1), links @ (1, len(worded))]))
    # Only neighbours are listed, so each is simply put at distance 1.
    distances = csr_array((np.ones(len(links)), np.divmod(links, len(worded))), shape=(len(worded), len(worded)))
    found = DBSCAN(1, min_samples=min_points, metric="precomputed").fit_predict(distances, sample_weight=copies[worded])
    labels[worded] = np.where(found < 0, NOISE, found)
    return labels[place]


def _links(
    row: np.ndarray, term: np.ndarray, values: np.ndarray, copies: np.ndarray, min_cosine: float, min_points: int
) -> np.ndarray:
    """[link, 2]: enough pairs of neighbours for DBSCAN to find what it would find from them all."""
    from scipy.sparse import csr_array

    vectors = csr_array((values, (row, term)))
    stride = int(np.ceil(np.square(np.bincount(term), dtype=np.float64).sum() / MAX_COMPARISONS))
    listed = row % stride == 0
    holders = csr_array((values[listed], (term[listed], row[listed])), shape=vectors.shape[::-1])
    size = len(copies)
    links = np.empty((size * (min(min_points, size) + 1), 2), np.int64)
    count = _find_links(
        *((each.indptr.astype(np.int64), each.indices.astype(np.uint32), each.data) for each in (vectors, holders)),
        *(copies, min_cosine, min_points, np.zeros(size), np.empty(size + 1, np.uint32), np.full(size, -1), links),
    )
    return links[:count]


@kernel
def _find_links(
    vectors: tuple[np.ndarray, ...],
    holders: tuple[np.ndarray, ...],
    copies: np.ndarray,
    min_cosine: float,
    min_points: int,
    cosines: np.ndarray,
    met: np.ndarray,
    leaders: np.ndarray,
    links: np.ndarray,
) -> int:
    """Form letters make the pairs of neighbours quadratic. So a text keeps only the links that make it a core point,
    and those that join two sets of core points. `leaders` is the union-find forest of the core points.
    """
    term_ends, terms, values = vectors
    holder_ends, texts, holder_values = holders
    count = 0
    for text in range(len(copies)):
        found = 0
        for entry in range(term_ends[text], term_ends[text + 1]):
            for holder in range(holder_ends[terms[entry]], holder_ends[terms[entry] + 1]):
                met[found] = texts[holder]
                found += cosines[texts[holder]] == 0
                cosines[texts[holder]] += values[entry] * holder_values[holder]
        neighbours, weight = 0, copies[text]
        for index in range(found):
            other = met[index]
            if cosines[other] >= min_cosine and other != text:
                met[neighbours] = other
                neighbours += 1
                if weight < min_points:
                    links[count, 0], links[count, 1] = text, other
                    count += 1
                weight += copies[other]
            cosines[other] = 0
        if weight < min_points:
            continue
        leaders[text] = text
        for index in range(neighbours):
            at: Any = np.int64(met[index])
            while leaders[at] >= 0 and at != text:
                above, leaders[at] = leaders[at], text
                if above == at:
                    links[count, 0], links[count, 1] = text, met[index]
                    count += 1
                at = above if above != at else text
    return count
