"""Settings of the graph methods. None leaves the choice to the preset, or else to the method."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Preset = Literal["chapter-4", "table-5.2", "opinosis-paper", "spork-paper"]
Tokenizer = Literal["whisk", "nltk"]
Tagger = Literal["lexicon", "nltk"]
StopList = Literal["general", "hearing", "forum", "none"]
Grouping = Literal["dbscan", "single-link", "themes", "none"]
QueryWords = Literal["none", "chi-squared", "lexrank"]
Graph = Literal["pri", "sentence", "numeric"]
Matcher = Literal["alignment", "jaccard", "dice", "cosine", "edit"]
Ties = Literal["typical", "longer"]
QuoteUnit = Literal["sentence", "utterance", "turn"]
Selection = Literal["top-scores", "round-robin"]

PRESET_METHODS = {"chapter-4": "thesis", "table-5.2": "thesis", "opinosis-paper": "opinosis", "spork-paper": "spork"}


def _about(description: str) -> Meta:
    return Meta(description=description)


def _between(least: float, most: float, description: str) -> Meta:
    return Meta(ge=least, le=most, description=description)


class GraphOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    preset: Annotated[Preset, _about("a paper's own settings; other options override them")] | None = None

    tokenizer: Annotated[Tokenizer, _about("what splits sentences and words; nltk needs a model")] | None = None
    stem: Annotated[bool, _about("graph nodes are Snowball stems")] | None = None
    tag_pos: Annotated[bool, _about("graph nodes carry parts of speech")] | None = None
    tagger: Annotated[Tagger, _about("what finds parts of speech; nltk needs a model")] | None = None
    stop_list: Annotated[StopList, _about("which words the graph methods ignore")] | None = None
    stop_words: Annotated[
        tuple[str, ...],
        Meta(description="more words for the graph methods to ignore, one a line", extra={"file": "lines"}),
    ] = ()

    grouping: Annotated[Grouping, _about("how the graph methods cluster texts")] | None = None
    epsilon: Annotated[float, Meta(gt=0, lt=1, description="greatest cosine distance of neighbours")] | None = None
    min_points: Annotated[int, _between(1, 1000, "fewest texts that make a cluster")] | None = None

    query_words: Annotated[QueryWords, _about("how to find keywords, of which each path must hold one")] | None = None
    query_count: Annotated[int, _between(1, 100, "keywords for each cluster")] | None = None

    graph: Annotated[Graph, _about("how a path's redundancy is counted")] | None = None
    min_redundancy: Annotated[int, _between(1, 1_000_000, "least redundancy of a path")] | None = None
    dynamic_redundancy: Annotated[bool, _about("raise that in a numeric or very large graph")] | None = None
    max_gap: Annotated[int, _between(1, 1000, "farthest step between a path's words in the pri graph")] | None = None
    max_path_length: Annotated[int, _between(2, 100, "most words in a path")] | None = None
    distinct_nodes: Annotated[bool, _about("no word comes twice in a path")] | None = None
    start_end_restrict: Annotated[bool, _about("paths begin and end where sentences can")] | None = None
    max_start_position: Annotated[int, _between(0, 1000, "latest mean place of a path's first word")] | None = None
    search_effort: Annotated[int, _between(10, 100_000, "words that the search may read for each word")] | None = None
    top_paths: Annotated[int, _between(1, 1000, "paths kept for each cluster")] | None = None
    paths_per_query: Annotated[int, _between(1, 100, "paths that spork keeps for each keyword")] | None = None
    max_path_similarity: Annotated[float, _between(0, 1, "drop paths more like a better one than this")] | None = None
    stitch: Annotated[bool, _about("opinosis joins paths that share their subject and verb")] | None = None

    matcher: Annotated[Matcher, _about("how a path is matched to a sentence")] | None = None
    ties: Annotated[Ties, _about("which of two sentences that match equally is quoted")] | None = None
    fallback: Annotated[bool, _about("add typical sentences where a cluster has too few paths")] | None = None
    quote_unit: Annotated[QuoteUnit, _about("quote a sentence, its whole text, or its speaker's turn")] | None = None
    min_quote_words: Annotated[int, _between(1, 100_000, "fewest words in a quote")] | None = None
    max_quote_words: Annotated[int, _between(1, 100_000, "most words in a quote")] | None = None
    selection: Annotated[Selection, _about("how the graph methods choose the overall summary")] | None = None
    max_quotes: Annotated[int, _between(1, 10_000, "most quotes in a graph method's overall summary")] | None = None
