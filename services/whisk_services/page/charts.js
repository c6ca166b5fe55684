// Trend lines, size bars and breakdowns.

import { h } from "./dom.js";
import { axisEnds, bucketName, counted, number } from "./format.js";
import { isolated } from "./widgets.js";

const COLOURS = 6;
const LOWEST_TOP = 6; // of a trend line, so that two or three texts do not look like a surge
const [MISSING, OTHER] = ["(none)", "(other)"];
const LEANINGS = [
  [/^(support(s|ive)?|for|pro|yes|agree|positive|in favou?r)$/i, "for"],
  [/^(mixed|neutral|neither|unsure|undecided)$/i, "between"],
  [/^(oppos(e|es|ed)|against|con|no|disagree|negative)$/i, "against"],
];
const sum = (values) => values.reduce((total, value) => total + value, 0);

export function trendLine(trend, timeline) {
  if (!timeline || trend.length < 3) return null;
  const peak = Math.max(...trend, 1);
  const points = trend.map(
    (count, i) => `${(120 * i) / (trend.length - 1)},${(31 - (29 * count) / Math.max(peak, LOWEST_TOP)).toFixed(1)}`,
  );
  const label = `Peak of ${counted(peak, "text")} from ${bucketName(timeline, trend.indexOf(peak))}`;
  return h(
    "div.trend",
    { role: "img", "aria-label": label, title: label },
    h(
      "svg",
      { viewBox: "0 0 120 32", preserveAspectRatio: "none", "aria-hidden": "true" },
      h("path.area", { d: `M0,32L${points.join("L")}L120,32z` }),
      h("path.line", { d: `M${points.join("L")}` }),
    ),
    h(
      "div.span",
      null,
      axisEnds(timeline, trend.length).map((end) => h("span", null, end)),
    ),
  );
}

/** For each field, its values in the order and colours that every theme will use. */
export function palettes(themes) {
  const totals = new Map();
  for (const [field, counts] of themes.flatMap((theme) => Object.entries(theme.breakdown))) {
    const total = totals.get(field) ?? totals.set(field, new Map()).get(field);
    for (const [value, count] of Object.entries(counts)) total.set(value, (total.get(value) ?? 0) + count);
  }
  return new Map([...totals].map(([field, total]) => [field, palette(total)]));
}

function palette(total) {
  const values = [...total.keys()]
    .filter((value) => value !== MISSING && value !== OTHER)
    .sort((a, b) => total.get(b) - total.get(a))
    .slice(0, COLOURS);
  const leaning = (value) => LEANINGS.findIndex(([pattern]) => pattern.test(value));
  if (values.every((value) => leaning(value) >= 0) && new Set(values.map(leaning)).size === values.length) {
    return new Map(values.sort((a, b) => leaning(a) - leaning(b)).map((value) => [value, LEANINGS[leaning(value)][1]]));
  }
  values.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return new Map(values.map((value, index) => [value, `series-${index + 1}`]));
}

function slices(theme, field, colours) {
  const counts = new Map(Object.entries(theme.breakdown[field] ?? {}));
  const named = [...colours].map(([value, colour]) => ({ value, colour, count: counts.get(value) ?? 0 }));
  const missing = counts.get(MISSING) ?? 0;
  const given = sum([...counts.values()]) - missing;
  return [
    ...named,
    { value: "others", colour: "other", count: given - sum(named.map((slice) => slice.count)) },
    { value: "not given", colour: "missing", count: missing },
  ].filter((slice) => slice.count > 0);
}

const fill = ({ colour }) => ({ "--colour": `var(--${colour})` });

const stack = (parts, width) =>
  h(
    "span.bar",
    { "aria-hidden": "true", style: { width: `${100 * width}%` } },
    parts.map((part) => h("span", { style: { ...fill(part), "flex-grow": part.count } })),
  );

/** Split by the first breakdown if there is one, or else into distinct texts and their copies. */
export function sizeBar(theme, largest, fields) {
  const [first] = fields;
  const parts = first ? slices(theme, ...first) : [];
  const plain = [
    { colour: "accent", count: theme.distinct },
    { colour: "accent-pale", count: theme.count - theme.distinct },
  ];
  return stack(parts.length ? parts : plain.filter((part) => part.count), theme.count / largest);
}

/** What the colours of the size bars mean. */
export function colourKey(fields) {
  const [colours = []] = fields.values();
  return h(
    "ul.legend",
    null,
    [...colours].map(([value, colour]) => h("li", { style: fill({ colour }) }, isolated(value))),
  );
}

export function breakdowns(theme, fields) {
  return [...fields].map(([field, colours]) => {
    const parts = slices(theme, field, colours);
    const entry = (part) => h("li", { style: fill(part) }, isolated(part.value), " ", h("b", null, number(part.count)));
    const legend = h(
      "ul.legend",
      { "aria-label": `By ${field}` },
      fields.size > 1 && h("li.field", null, field),
      parts.map(entry),
    );
    return parts.length > 0 && h("div.breakdown", { key: field }, stack(parts, 1), legend);
  });
}
