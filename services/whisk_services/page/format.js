// Numbers, dates and phrases, worded as in the written reports.

export const number = new Intl.NumberFormat("en").format;

export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A count as a part of the texts that were summarized: the themed and the unthemed. */
export function share(count, { counts }) {
  const part = count / Math.max(counts.themed + counts.unthemed, 1);
  if (part > 0 && part < 0.01) return "<1%";
  return part > 0.99 && part < 1 ? ">99%" : `${Math.round(100 * part)}%`;
}

const DAY_SECONDS = 86_400;
const dateStyle = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
const DAY = dateStyle({ dateStyle: "medium" });
const MINUTE = dateStyle({ dateStyle: "medium", timeStyle: "short" });
const CLOCK = dateStyle({ timeStyle: "short" });
const DAY_OF_YEAR = dateStyle({ day: "numeric", month: "short" });
const MONTH = dateStyle({ month: "short", year: "2-digit" });
const YEAR = dateStyle({ year: "numeric" });

export function date(seconds, { exact = false } = {}) {
  const moment = new Date(1000 * seconds);
  if (seconds == null || Number.isNaN(moment.getTime())) return null;
  const recent = Math.abs(Date.now() - moment) < 1000 * DAY_SECONDS;
  return (exact || recent) && seconds % DAY_SECONDS ? `${MINUTE.format(moment)} UTC` : DAY.format(moment);
}

/** When a text was written, or where in a recording it was said. */
export function when({ time, meta }, options) {
  const seconds = meta?.position;
  if (typeof seconds !== "number" || seconds < 0) return date(time, options);
  const pad = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  return `at ${Math.floor(seconds / 3600)}:${pad(seconds / 60)}:${pad(seconds)}`;
}

export function bucketName({ axis, start, step }, index) {
  const from = start + index * step;
  return axis === "time" ? date(from, { exact: step < DAY_SECONDS }) : `text ${number(Math.round(from) + 1)}`;
}

/** Short names for the first and last of a timeline's buckets. */
export function axisEnds({ axis, start, step }, buckets) {
  const span = step * buckets;
  const style =
    span <= DAY_SECONDS ? CLOCK : span < 300 * DAY_SECONDS ? DAY_OF_YEAR : span < 1000 * DAY_SECONDS ? MONTH : YEAR;
  const ends = [start, start + span - step].map((seconds) => new Date(1000 * seconds));
  return axis === "time" && ends.every((end) => !Number.isNaN(end.getTime()))
    ? ends.map(style.format)
    : ["first", "latest"];
}

export function tally(counts) {
  const parts = [
    [counts.themed, "in themes"],
    [counts.unthemed, "unthemed"],
    [counts.empty, "empty"],
    [counts.redelivered, "received twice"],
    [counts.rejected, "rejected"],
  ];
  return parts.filter(([count]) => count).map(([count, name]) => `${number(count)} ${name}`);
}

export const streamName = (stream) => (stream === "default" ? "What people said" : stream);
