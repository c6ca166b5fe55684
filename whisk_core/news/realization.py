"""What of a sentence is shown: datelines and bylines go, and shortening marks each cut that it makes."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from whisk_schemas.summary import Quote

CUT = "[…]"
MIN_WORDS_LEFT = 4

_NAME = r"[A-Z][\w.'’-]{0,30}"
_AGENCY = r"(?:AP|AFP|UPI|Reuters|Xinhua|CNN|Bloomberg|dpa|PA|ANI|IANS|PTI|AAP|BBC|NPR)"
_DASH = r"(?:--|[-–—_])"
_CITY = r"[A-Z][A-Z.'’-]{2,30}(?: [A-Z][A-Z.'’-]{1,30}){0,3}"
_REGION = rf"(?:, {_NAME}(?: {_NAME}| \d\d?){{0,2}}){{1,2}}"
_BYLINE = (
    rf"(?:By|BY) {_NAME}(?: (?:and )?{_NAME}){{1,7}}(?:, {_NAME}(?: {_NAME}){{0,3}}(?= *(?:\n|\||$|{_DASH} )))?"
    rf" *(?:\n|\||$|{_DASH} )"
)
_STATE = r", (?:[A-Z][a-z]{1,12}\.?|(?:[A-Z]\.){2}|(?:North|South|New|West) [A-Z][a-z]+)"
# Capitals and a dash alone ("WARNING - It leaks") may be a reviewer's verdict, so an agency or a region must follow.
_DATELINE = (
    rf"(?:(?:{_CITY}|{_NAME}(?: {_NAME})?)(?:{_REGION})? ?)?\({_AGENCY}\) ?{_DASH}"
    rf"|{_CITY}(?:{_REGION})? \({_AGENCY}\)(?= [A-Z])"
    rf"|{_CITY}{_STATE} ?(?:--|[–—_])(?= [A-Z])"
    rf"|{_CITY} _(?= [A-Z])"
)
_OPENING = re.compile(rf"(?:(?:{_BYLINE}|{_DATELINE})\s*){{1,3}}")
_WIRE_NOTE = re.compile(r"\((?:begin|end) optional trim\)\s*|\(story can end here[^)]{0,60}\)\s*", re.IGNORECASE)

_SAID = r"(?:said|says|wrote)"
_ADDED = r"(?:added|reported|stated|noted|explained|announced)"
_SOURCE = r"(?:[\w.'’-]{1,30} ){0,5}[\w.'’-]{1,30}?"
_WHEN = r"(?: (?:on )?(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|today|yesterday)| in an? (?:statement|interview))?"
_TITLED = rf"(?:(?:[Tt]he|An?) (?:[\w.'’-]{{1,30}} ){{1,3}}|(?:{_NAME} ){{1,4}})"
_ADVERBIAL = (
    r"(?:however|moreover|furthermore|meanwhile|nevertheless|nonetheless|additionally|also|indeed|in fact|in addition"
    r"|for example|for instance|of course|on the other hand|as a result|in short|actually|basically|frankly|honestly"
    r"|finally|obviously|clearly|similarly|likewise|consequently|therefore|thus|besides|anyway|overall|still|well)"
)
_END = r"(?=[.!]?$)"
_CUTS = re.compile(
    r"(?<=\s)\([^()]{1,200}\)(?=[\s.,;:!?]|$)"
    r"|(?<=\s)(?:--|—|–) [^—–]{1,120}? (?:--|—|–)(?=\s)"
    rf"|^(?i:{_ADVERBIAL}),(?=\s)|, {_ADVERBIAL},(?=\s)"
    rf"|^According to {_SOURCE},(?=\s)|,? according to (?:the |an? )?{_SOURCE}{_END}"
    rf"|^{_TITLED}(?:said|says|stated|reported){_WHEN} that(?= (?:the|an?|it|they|he|she|there|[A-Z]\w*) )"
    rf"|(?:,|(?<=,[\"”’'])) (?!(?:and|but|or|as|so|which|who|that|than|just|like|what|with)\b)"
    rf"(?:{_SOURCE} {_SAID}|(?:he|she|they|officials|police) {_ADDED}|said {_SOURCE}){_WHEN}{_END}"
)
# Cutting a denial, a condition or a doubt would change what was said.
_ESSENTIAL = re.compile(
    r"\b(?:not?|never|none|nor|nobody|nothing|cannot|without|except|unless|only|if|false(?:ly)?|wrong(?:ly)?"
    r"|alleged(?:ly)?)\b|n['’]t\b",
    re.IGNORECASE,
)


def opening_length(sentence: str) -> int:
    """How many characters of dateline, byline or wire editor's note a sentence starts with."""
    match = _WIRE_NOTE.match(sentence) or _OPENING.match(sentence)
    return match.end() if match else 0


def shorten(quote: Quote) -> Quote:
    """The quote with `[…]` for each cut. It is then not verbatim, and `notes.cuts` has the source's cut spans."""
    if not quote.verbatim:
        return quote
    if 0 < (opening := opening_length(quote.text)) < len(quote.text):
        quote = replace(quote, text=quote.text[opening:], start=quote.start + opening)
    cuts = list(_cuts(quote.text))
    edges = [0, *(edge for cut in cuts for edge in cut), len(quote.text)]
    kept = [quote.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if not cuts or len(" ".join(kept).split()) < MIN_WORDS_LEFT:
        return quote
    between = [piece.rstrip() for piece in kept[1:-1] if piece.strip()]  # neighbouring cuts share a mark
    text = f" {CUT}".join([kept[0].rstrip(), *between, kept[-1]]).lstrip()
    spans = [[quote.start + start, quote.start + end] for start, end in cuts]
    return replace(quote, text=text, verbatim=False, notes={**(quote.notes or {}), "cuts": spans})


def _cuts(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _CUTS.finditer(text) if not _ESSENTIAL.search(match[0]))
