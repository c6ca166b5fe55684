"""Each method's defaults and each paper's own settings, and how a user's options are laid over them."""

import msgspec
from msgspec.structs import asdict, replace

from whisk_schemas.errors import WhiskError
from whisk_schemas.graph_options import PRESET_METHODS
from whisk_schemas.settings import Settings


class Recipe(msgspec.Struct, frozen=True):
    """`GraphOptions` with every choice made. These defaults are those of the thesis's chapter 4."""

    tokenizer: str = "nltk"
    stem: bool = True
    tag_pos: bool = False
    tagger: str = "nltk"
    stop_list: str = "general"
    stop_words: tuple[str, ...] = ()
    grouping: str = "dbscan"
    epsilon: float = 0.5
    min_points: int = 5
    query_words: str = "none"
    query_count: int = 10
    graph: str = "pri"
    min_redundancy: int = 3
    dynamic_redundancy: bool = False
    max_gap: int = 3
    max_path_length: int = 20
    distinct_nodes: bool = True
    start_end_restrict: bool = False
    max_start_position: int = 15
    search_effort: int = 2000
    top_paths: int = 10
    paths_per_query: int = 2
    max_path_similarity: float = 1.0
    stitch: bool = True
    matcher: str = "alignment"
    ties: str = "longer"
    fallback: bool = False
    quote_unit: str = "sentence"
    min_quote_words: int = 7
    max_quote_words: int | None = None
    selection: str = "top-scores"
    max_quotes: int | None = None


_CHAPTER_4 = Recipe()
_TABLE_5_2 = Recipe(
    stop_list="hearing",
    min_points=3,
    top_paths=20,
    max_path_similarity=0.3,
    min_redundancy=5,
    dynamic_redundancy=True,
    min_quote_words=15,
    max_quotes=10,
)
_CLAUSES = Recipe(stem=False, tag_pos=True, min_redundancy=2, max_gap=4, start_end_restrict=True)
_OPINOSIS = replace(_CLAUSES, grouping="none", max_path_similarity=0.5, min_quote_words=1, max_quotes=2)
_SPORK = replace(
    _CLAUSES,
    stop_list="forum",
    grouping="single-link",
    min_points=2,
    query_words="chi-squared",
    top_paths=20,
    selection="round-robin",
)
PRESETS = {"chapter-4": _CHAPTER_4, "table-5.2": _TABLE_5_2, "opinosis-paper": _OPINOSIS, "spork-paper": _SPORK}

# Unlike the presets, the defaults need no download and always have something to say.
_EVERYDAY = {
    "tokenizer": "whisk",
    "tagger": "lexicon",
    "fallback": True,
    "ties": "typical",
    "max_quotes": None,
    "dynamic_redundancy": True,
}
DEFAULTS = {
    "thesis": replace(_CHAPTER_4, **_EVERYDAY, top_paths=20, max_path_similarity=0.3),
    "opinosis": replace(_OPINOSIS, **_EVERYDAY),
    "spork": replace(_SPORK, **_EVERYDAY, min_points=5, selection="top-scores"),
}


def recipe_for(settings: Settings) -> Recipe:
    given = {name: value for name, value in asdict(settings.graph_options).items() if value is not None}
    preset = given.pop("preset", None)
    if preset and PRESET_METHODS[preset] != settings.method:
        raise WhiskError(f"the preset {preset} is for the method {PRESET_METHODS[preset]}, not {settings.method}")
    recipe = replace(PRESETS[preset] if preset else DEFAULTS[settings.method], **given)
    if recipe.max_quote_words and recipe.min_quote_words > recipe.max_quote_words:
        if "min_quote_words" in given:
            raise WhiskError("min_quote_words is greater than max_quote_words")
        return replace(recipe, min_quote_words=1)
    return recipe
