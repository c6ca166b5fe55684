// Quotes, and whole texts with parts marked.

import { h } from "./dom.js";
import { number, when } from "./format.js";
import { badge, button, dotted, isolated } from "./widgets.js";

/** Each quote also shows its text's value for any of `fields`. */
export function quoteList(quotes, open, fields = []) {
  return h(
    "div.quotes",
    null,
    quotes.map((quote) => quoteView(quote, () => open(quote), fields)),
  );
}

function quoteView(quote, open, fields) {
  // Dragging over the words to copy them is not a click.
  const onclick = ({ currentTarget }) => {
    if (!getSelection().isCollapsed) return;
    currentTarget.parentNode.querySelector("button").focus({ preventScroll: true });
    open();
  };
  return h(
    "figure.quote",
    { key: `${quote.start} ${quote.id}` },
    h("blockquote", { dir: "auto", class: quote.verbatim !== false && "verbatim", onclick }, quote.text),
    h(
      "figcaption",
      null,
      button(dotted([quote.author, `id ${quote.id}`, when(quote)]), open, {
        class: "source",
        title: "Show in its source",
      }),
      quoteBadges(quote, fields),
    ),
  );
}

const changeTo = ({ notes }) => (notes?.cuts ? "shortened" : notes?.parts ? "joined" : "generated");

function sidesOf({ meta, notes }, fields) {
  const values = [...fields.map((field) => meta?.[field]), notes?.side];
  return [...new Set(values.filter((value) => value != null && value !== "" && typeof value !== "object").map(String))];
}

export const quoteBadges = (quote, fields = []) => [
  sidesOf(quote, fields).map((side) => badge(isolated(side))),
  quote.copies > 1 && badge(`${number(quote.copies)} copies`, "strong"),
  quote.verbatim === false && badge(`${changeTo(quote)}, not verbatim`, "warm"),
  quote.pinned && badge("pinned", "strong"),
];

/** The source with the quote marked, or null if the quote is no longer there. Offsets count code points. */
export function markQuote(text, quote) {
  const characters = Array.from(text);
  const slice = (start, end) => characters.slice(start, end).join("");
  if (quote.verbatim !== false && slice(quote.start, quote.end) !== quote.text) return null;
  const within = (offset) => Math.min(Math.max(offset, quote.start), quote.end);
  const edges = [0, quote.start, ...(quote.notes?.cuts ?? []).flat().map(within), quote.end, characters.length];
  const onmount = (mark) =>
    requestAnimationFrame(() => mark.parentNode?.querySelector("mark").scrollIntoView({ block: "center" }));
  return edges.slice(1).map((end, index) => {
    const part = slice(edges[index], end);
    return part && index % 2 ? h("mark", { onmount }, part) : part;
  });
}

export const searchWords = (search) => search.split(/\s+/).filter(Boolean);

/** About `length` characters of a text, around the first of the search's words, with those words marked. */
export function markWords(text, search, length) {
  const words = searchWords(search).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${words.join("|") || "(?!)"})`, "iu");
  const found = text.search(pattern);
  const start = found > 0.7 * length ? found - length / 4 : 0;
  const part = text.slice(start, start + length).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  const marked = part.split(pattern).map((piece, index) => (index % 2 ? h("mark", null, piece) : piece));
  return [start > 0 && "…", marked, start + length < text.length && "…"];
}
