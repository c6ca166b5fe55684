"""A web page's own notices, which survive the removal of its markup."""

import re

import numpy as np

from whisk_core.text.analysis import Analysis
from whisk_core.text.characters import word_keys

# Each notice holds one of the hints, which spares most sentences the pattern.
_HINTS = (
    "javascript cookies reserved privacy terms subscribe newsletter click sign log browser ad copyright "
    "page 404 email inbox share follow domain trademark trademarks read photo image getty"
)
_NOTICE = re.compile(
    r"\b(?:javascript|(?:uses?|use of|accept|enable|disable) cookies|all rights reserved|privacy (?:policy|notice)"
    r"|terms (?:of (?:use|service)|(?:and|&) conditions apply)|subscribe (?:to our|now|today|for)|our newsletter"
    r"|click (?:here|the|on the)|(?:sign|log) (?:in|up) (?:to|with|for our|for the latest|now|here)"
    r"|(?:your|this) (?:web )?browser|ad ?block(?:er)?|copyright\W{1,4}(?:c\W+)?\d{4}|page (?:not found|you)"
    r"|(?:error 404|404 (?:error|not found))|your (?:email|inbox)|share (?:this|on)|follow (?:us|him|her) on"
    r"|domain (?:owner|parking|is for sale)|registered trademarks?|read more|getty images|(?-i:SUBSCRIBE))\b"
    r"|\b(?:photo|image)(?: credit)? ?:",
    re.IGNORECASE,
)


def find_boilerplate(analysis: Analysis) -> np.ndarray:
    """Whether each sentence is a notice about cookies, scripts, accounts, sharing, copyright or a missing page."""
    hints = np.flatnonzero(np.isin(analysis.keys, word_keys(_HINTS.split()))[analysis.word])
    found = np.zeros(len(analysis.sentence_text), bool)
    for sentence in np.unique(np.searchsorted(analysis.token_ends, hints, side="right") - 1):
        found[sentence] = bool(_NOTICE.search(analysis.sentence(sentence)))
    return found
