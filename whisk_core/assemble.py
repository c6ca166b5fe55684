"""The publisher's step: fresh counts and the latest candidates become a summary."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from whisk_core.methods import get_method
from whisk_core.quotes.spans import within_budget, wording
from whisk_schemas.stages import UNTHEMED, Candidate, Candidates, ThemeCounts, Themes
from whisk_schemas.summary import Quote, Summary, Theme

UNTHEMED_QUOTES = 8


def assemble(themes: Themes, candidates: Mapping[int, Candidates]) -> Summary:
    """Candidates may be missing or out of date: counts are always right, and no stale quote is shown."""
    settings = themes.settings
    offers = [(counts, _current(themes, counts, candidates.get(counts.id))) for counts in themes.themes]
    shown = {wording(quote.text) for counts in themes.themes for quote in counts.pinned}
    labels = {counts.label.casefold() for counts in themes.themes if counts.label}
    listed = [_theme(counts, found, settings.quotes, labels, shown) for counts, found in offers]

    offers = [(counts, found) for counts, found in offers if not counts.hidden]
    unthemed: list[Quote] = []
    if themes.unthemed:
        leftovers = _current(themes, themes.unthemed, candidates.get(UNTHEMED))
        unthemed = _first_new(leftovers.candidates, UNTHEMED_QUOTES if settings.quotes else 0, shown)
        offers.append((themes.unthemed, leftovers))
    offers = [(counts, found) for counts, found in offers if found.candidates]
    overall = _distinct(get_method(settings.method).select(offers, settings)) if offers else []

    if getattr(settings.rank_options, "order", None) or getattr(settings.rank_options, "shorten", None):
        from whisk_core.news import finish

        overall = finish(overall, settings)
    return Summary(
        stream=themes.stream,
        query=None,
        version=themes.version,
        counts=themes.counts,
        themes=listed,
        summary=within_budget(overall, settings.words),
        unthemed=unthemed,
        rejections=themes.rejections,
        timeline=themes.timeline,
        merged=themes.merged,
    )


def _current(themes: Themes, counts: ThemeCounts, found: Candidates | None) -> Candidates:
    """The candidates whose texts are still in the theme and that nobody rejected, with fresh numbers of copies."""
    if found is None:
        return Candidates(themes.stream, counts.id, counts.job, [], [])
    rejected = {wording(quote.text) for quote in counts.rejected}
    kept = []
    for candidate in found.candidates:
        copies = counts.sample.get(candidate.seq)
        if copies is None or (rejected and wording(candidate.quote.text) in rejected):
            continue
        if copies != candidate.quote.copies:
            candidate = replace(candidate, quote=replace(candidate.quote, copies=copies))
        kept.append(candidate)
    return replace(found, candidates=kept)


def _theme(counts: ThemeCounts, found: Candidates, quotes: int, labels: set[str], shown: set[str]) -> Theme:
    pinned = [replace(quote, theme=counts.id, pinned=True) for quote in counts.pinned]
    return Theme(
        id=counts.id,
        label=counts.label or _free_label(counts.id, found.labels, labels),
        count=counts.count,
        distinct=counts.distinct,
        mentions=counts.mentions,
        quotes=pinned + _first_new(found.candidates, quotes - len(pinned), shown),
        keywords=found.keywords,
        trend=counts.trend,
        new=counts.new,
        rising=counts.rising,
        hidden=counts.hidden,
        noise=counts.noise,
    )


def _free_label(theme: int, offered: list[str], taken: set[str]) -> str:
    fallback = f"{offered[0]} ({theme})" if offered else f"theme {theme}"
    label = next((label for label in offered if label.casefold() not in taken), fallback)
    taken.add(label.casefold())
    return label


def _first_new(candidates: Iterable[Candidate], count: int, shown: set[str]) -> list[Quote]:
    quotes: list[Quote] = []
    for candidate in candidates:
        if len(quotes) >= count:
            break
        if (words := wording(candidate.quote.text)) not in shown:
            shown.add(words)
            quotes.append(candidate.quote)
    return quotes


def _distinct(quotes: Iterable[Quote]) -> list[Quote]:
    first: dict[str, Quote] = {}
    for quote in quotes:
        first.setdefault(wording(quote.text), quote)
    return list(first.values())
