"""The Prometheus metrics that every service shares. No label holds a stream's name, so their number is bounded."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 30, 60)

TEXTS_IN = Counter("whisk_texts_in", "Texts that a stage has read", ["stage"])
TEXTS_OUT = Counter("whisk_texts_out", "Texts that a stage has passed on or stored", ["stage"])
TEXTS_REJECTED = Counter("whisk_texts_rejected", "Texts that a stage could not use", ["stage"])
STAGE_SECONDS = Histogram("whisk_stage_seconds", "Time that a stage spent on one record", ["stage"], buckets=_SECONDS)
SUMMARY_DELAY = Histogram(
    "whisk_publish_delay_seconds", "Time from a text's arrival to the summary that counts it", buckets=_SECONDS
)
STREAMS = Gauge("whisk_streams", "Streams that have a summary")
THEMES = Gauge("whisk_themes", "Themes in all streams")
STATE_BYTES = Gauge("whisk_state_bytes", "Size of the stored state", ["stage"])
SUBSCRIBERS = Gauge("whisk_subscribers", "Open streams of server-sent events")
REQUESTS = Counter("whisk_http_requests", "Answered HTTP requests", ["method", "route", "status"])
