"""The publisher's step: fresh counts and the latest candidates become a summary."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from whisk_core.methods import Offers, get_method
from whisk_core.quotes.spans import LEFTOVER_QUOTES, SUMMARY_ONLY, among, within_budget, wording
from whisk_schemas.settings import Settings
from whisk_schemas.stages import UNTHEMED, Candidate, Candidates, ThemeCounts, Themes
from whisk_schemas.summary import Quote, Summary, Theme


def assemble(themes: Themes, candidates: Mapping[int, Candidates]) -> Summary:
    """Candidates may be missing or out of date: counts are always right, and no stale quote is shown."""
    settings = themes.settings
    offers = [(counts, _current(themes, counts, candidates.get(counts.id))) for counts in themes.themes]
    shown = {wording(quote.text) for counts in themes.themes for quote in counts.pinned}
    labels = {counts.label.casefold() for counts in themes.themes if counts.label}
    listed = [_theme(counts, found, settings, labels, shown) for counts, found in offers]

    offers = [(counts, found) for counts, found in offers if not counts.hidden]
    unthemed: list[Quote] = []
    if themes.unthemed:
        leftovers = _current(themes, themes.unthemed, candidates.get(UNTHEMED))
        unthemed = _first_new(leftovers.candidates, LEFTOVER_QUOTES if settings.quotes else 0, shown)
        offers.append((themes.unthemed, leftovers))
    return Summary(
        stream=themes.stream,
        query=None,
        version=themes.version,
        counts=themes.counts,
        themes=listed,
        summary=overall_summary(offers, settings),
        unthemed=unthemed,
        rejections=themes.rejections,
        timeline=themes.timeline,
        merged=themes.merged,
    )


def overall_summary(offers: Offers, settings: Settings) -> list[Quote]:
    """The method's choice among all offers, within the word budget, then ordered and shortened if that was asked."""
    offers = [(counts, found) for counts, found in offers if found.candidates]
    if not offers:
        return []
    quotes = within_budget(_distinct(get_method(settings.method).select(offers, settings)), settings.words)
    if settings.rank_options.order or settings.rank_options.shorten:
        from whisk_core.news import finish

        return finish(quotes, settings, offers)
    return quotes


def _current(themes: Themes, counts: ThemeCounts, found: Candidates | None) -> Candidates:
    """The candidates whose texts are still in the theme and that nobody rejected, with fresh numbers of copies."""
    if found is None:
        return Candidates(themes.stream, counts.id, counts.job, [], [])
    kept = []
    for candidate in found.candidates:
        copies = counts.sample.get(candidate.seq)
        if copies is None or (counts.rejected and among(candidate.quote, counts.rejected)):
            continue
        if copies != candidate.quote.copies:
            candidate = replace(candidate, quote=replace(candidate.quote, copies=copies))
        kept.append(candidate)
    return replace(found, candidates=kept)


def _theme(counts: ThemeCounts, found: Candidates, settings: Settings, labels: set[str], shown: set[str]) -> Theme:
    pinned = [replace(quote, theme=counts.id, pinned=True) for quote in counts.pinned]
    offered = (each for each in found.candidates if not among(each.quote, pinned)) if pinned else found.candidates
    quotes = _first_new(offered, settings.quotes - len(pinned), shown)
    if settings.rank_options.shorten:
        from whisk_core.news import shorten

        quotes = [shorten(quote) for quote in quotes]
    return Theme(
        id=counts.id,
        label=counts.label or _free_label(counts.id, found.labels, labels),
        count=counts.count,
        distinct=counts.distinct,
        mentions=counts.mentions,
        quotes=pinned + quotes,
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
        if quotes and SUMMARY_ONLY in candidate.payload:
            continue
        if (words := wording(candidate.quote.text)) not in shown:
            shown.add(words)
            quotes.append(candidate.quote)
    return quotes


def _distinct(quotes: Iterable[Quote]) -> list[Quote]:
    first: dict[str, Quote] = {}
    for quote in quotes:
        first.setdefault(wording(quote.text), quote)
    return list(first.values())
