// Numbers, dates and phrases, worded as in the written reports.

export const number = (value) => value.toLocaleString("en");

export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A count as a part of the texts that were summarized: the themed and the unthemed. */
export function share(count, { counts }) {
  const part = count / Math.max(counts.themed + counts.unthemed, 1);
  if (part > 0 && part < 0.01) return "<1%";
  return part > 0.99 && part < 1 ? ">99%" : `${Math.round(100 * part)}%`;
}

const dateStyle = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
const DAY = dateStyle({ dateStyle: "medium" });
const MINUTE = dateStyle({ dateStyle: "medium", timeStyle: "short" });

export function date(seconds, { exact = false } = {}) {
  const moment = new Date(1000 * seconds);
  if (seconds == null || Number.isNaN(moment.getTime())) return null;
  const recent = Math.abs(Date.now() - moment) < 86_400_000;
  return (exact || recent) && seconds % 86_400 ? `${MINUTE.format(moment)} UTC` : DAY.format(moment);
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
  return axis === "time" ? date(from, { exact: step < 86_400 }) : `text ${number(Math.round(from) + 1)}`;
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
