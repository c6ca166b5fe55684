"""Time as a stream's own texts tell it: where its window ends, the buckets of its trends, and what is rising."""

import numpy as np

from whisk_schemas.summary import Timeline

_WITNESSES = 3  # a date is believed once this many texts are as late
_CLOCK_SLACK = 3600.0
_MOST_BUCKETS = 40
_HOUR, _DAY = 3600, 86400
_STEPS = (
    1,
    5,
    15,
    60,
    300,
    900,
    _HOUR,
    3 * _HOUR,
    6 * _HOUR,
    _DAY,
    2 * _DAY,
    7 * _DAY,
    30 * _DAY,
    91 * _DAY,
    365 * _DAY,
)
_RECENT_SHARE = 0.15
_LEAST_SURGE = 5


def window_start(times: np.ndarray, window: float, now: float | None) -> float:
    """Texts before this have expired. One or two absurd dates move nothing, since that would lose the rest."""
    known = times[times <= (np.inf if now is None else now + max(_CLOCK_SLACK, window / 2))]
    if len(known) < _WITNESSES:
        return -np.inf
    latest = np.sort(np.partition(known, -_WITNESSES)[-_WITNESSES:])
    return float(latest[latest <= latest[0] + window].max() - window)


def timeline_of(times: np.ndarray, seqs: np.ndarray) -> tuple[Timeline, int]:
    """The buckets for one or more texts, and how many there are. Outliers are counted in the first or last."""
    spread = np.concatenate([times[:: len(times) // 2048 + 1], times[-64:]]) if len(times) > 2048 else times
    known = np.sort(spread[np.isfinite(spread)])
    if not len(known) or known[0] == known[-1]:
        step = 2 ** int(np.ceil(np.log2(max(1, (seqs[-1] - seqs[0] + 1) / (_MOST_BUCKETS - 1)))))
        return Timeline("order", float(seqs[0] // step * step), float(step)), int(
            seqs[-1] // step - seqs[0] // step
        ) + 1
    first, last = _believable_range(known)
    step = next((each for each in _STEPS if (last - first) / each < _MOST_BUCKETS - 1), (last - first) / _MOST_BUCKETS)
    return Timeline("time", float(first // step * step), float(step)), int(last // step - first // step) + 1


def _believable_range(known: np.ndarray) -> tuple[float, float]:
    trim = max(_WITNESSES - 1, len(known) // 200) if len(known) > 3 * _WITNESSES else 0
    first, last = known[trim], known[-1 - trim]
    near = known[(known >= 2 * first - last) & (known <= 2 * last - first)]
    return near[0], near[-1]


def rising(trends: np.ndarray) -> np.ndarray:
    """Whether each row's latest texts are far more than its past share, or its past rate if it is alone, explains."""
    totals = trends.sum(axis=0)
    if len(totals) < 3:
        return np.zeros(len(trends), bool)
    recent = max(1, round(len(totals) * _RECENT_SHARE))
    now, before = trends[:, -recent:].sum(axis=1), trends[:, :-recent].sum(axis=1)
    others_now, others_before = now.sum() - now, before.sum() - before
    pace = np.where(others_before >= _LEAST_SURGE, others_now / np.maximum(others_before, 1), 0)
    expected = (before + 1) * np.maximum(pace, recent / (len(totals) - recent))
    return (now >= _LEAST_SURGE) & (now >= 2 * expected) & (now - expected >= 4 * np.sqrt(expected))
