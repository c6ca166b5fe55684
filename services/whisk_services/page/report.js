// A summary as a page: the same view for a live stream and for a saved file.

import { breakdowns, colourKey, palettes, sizeBar, trendLine } from "./charts.js";
import { h } from "./dom.js";
import { counted, number, share, streamName, tally } from "./format.js";
import { openSearch, openSource, openTexts, searchBox } from "./panel.js";
import { quoteList } from "./quotes.js";
import { state } from "./state.js";
import { badge, button, dotted, icon, isolated, menu } from "./widgets.js";

/** `tools` go beside the search box, and `aside` under the list of themes. */
export function reportView(summary, { tools, aside } = {}) {
  if (summary.query != null) return answerView(summary);
  const themes = summary.themes.filter((theme) => !theme.hidden);
  const fields = palettes(themes);
  const search = searchBox(
    state.library.answer ? "Search or ask" : "Search the quoted texts",
    (words) => words && openSearch(words),
  );
  return h(
    "main.report",
    { key: summary.stream },
    h("div.masthead", null, titleBlock(summary), h("div.tools", null, search, tools)),
    h(
      "div.columns",
      null,
      themes.length > 0 && h("div.side", null, overview(themes, summary, fields), aside),
      h(
        "div.cards",
        null,
        themes.map((theme) => themeCard(theme, summary, fields)),
        briefCard(summary),
        unthemedCard(summary),
        hiddenCard(summary),
        rejectedCard(summary),
      ),
    ),
  );
}

function titleBlock(summary) {
  const { counts, themes } = summary;
  const size = `${counted(counts.received, "text")}, ${themes.length ? counted(themes.length, "theme") : "no themes"}`;
  return h(
    "div",
    null,
    h("h1", null, isolated(streamName(summary.stream))),
    h("p.tally", null, h("b", null, size), h("span", null, dotted(tally(counts)))),
  );
}

function answerView(summary) {
  const searched = counted(summary.counts.themed + summary.counts.unthemed, "text");
  return h(
    "main.report.narrow",
    null,
    h(
      "div.masthead",
      null,
      h("div", null, h("h1", null, "On “", isolated(summary.query), "”"), h("p.tally", null, `From ${searched}`)),
    ),
    h(
      "section.card",
      null,
      summary.summary.length ? quoteList(summary.summary, openSource) : h("p", null, "Nothing found."),
    ),
  );
}

const marks = (theme) => [
  theme.new && badge("new", "strong"),
  theme.rising && badge("rising", "warm"),
  theme.noise && badge("leftovers"),
];

/** Starts with a capital, unless its first word is spelled like "iPhone". */
const nameOf = (label) => h("bdi.label", { class: !/^\S+\p{Lu}/u.test(label) && "lower" }, label);

/** Explains why a theme with many texts ranks low. */
const copiesNote = ({ count, distinct }) => distinct < 0.75 * count && badge(`${number(distinct)} distinct`);

function goTo(id) {
  const card = document.getElementById(id);
  card.scrollIntoView();
  card.focus({ preventScroll: true });
}

function overview(themes, summary, fields) {
  const largest = Math.max(1, ...themes.map((theme) => theme.count));
  const row = (theme) =>
    h(
      "li",
      { key: theme.id },
      button(
        [
          h("span.name", null, nameOf(theme.label), marks(theme), copiesNote(theme)),
          h("span.count", null, number(theme.count)),
          sizeBar(theme, largest, fields),
        ],
        () => goTo(`theme-${theme.id}`),
        { title: theme.label },
      ),
    );
  return h(
    "nav.overview",
    { "aria-label": "Themes" },
    h(
      "div.jumps",
      null,
      h("h2.eyebrow", null, "Themes"),
      hasBrief(summary) && button("In brief", () => goTo("brief"), { class: "link", key: "brief" }),
      summary.counts.unthemed > 0 && button("Unthemed", () => goTo("unthemed"), { class: "link" }),
    ),
    fields.size > 0 && colourKey(fields),
    h("ol", null, themes.map(row)),
  );
}

function card(id, title, { badges, facts, extras }, ...body) {
  const heading = h("div.heading", null, h("h2", null, nameOf(title), badges), facts && h("p.size", null, facts));
  return h(
    "section.card",
    { key: id, id, tabindex: -1, "aria-label": title },
    h("header", null, heading, extras),
    body,
  );
}

const sizeOf = (count, summary, ...notes) => [
  h("b", null, counted(count, "text")),
  " · ",
  dotted([share(count, summary), ...notes]),
];

function readAll(theme, title, label) {
  return state.editor && button(label, () => openTexts(theme, title), { class: "link read-all" });
}

function themeCard(theme, summary, fields) {
  const facts = sizeOf(
    theme.count,
    summary,
    theme.distinct !== theme.count && `${number(theme.distinct)} distinct`,
    theme.mentions > theme.count && `mentioned in ${number(theme.mentions)}`,
  );
  return card(
    `theme-${theme.id}`,
    theme.label,
    { badges: marks(theme), facts, extras: [trendLine(theme.trend, summary.timeline), themeMenu(theme, summary)] },
    breakdowns(theme, fields),
    quoteList(theme.quotes, openSource, [...fields.keys()]),
    readAll(theme.id, theme.label, theme.count === 1 ? "Read the text" : `Read all ${number(theme.count)} texts`),
  );
}

function themeMenu(theme, summary) {
  const { editor } = state;
  if (!editor) return null;
  return menu(icon("more"), "Change this theme", [
    button("Rename…", () => editor.rename(theme)),
    summary.themes.length > 1 && button("Merge into…", () => editor.merge(theme)),
    button("Hide", () => editor.setHidden(theme, true)),
  ]);
}

/** The overall summary, unless it would only repeat a page that is a few lines long. */
function hasBrief({ summary, themes, unthemed }) {
  const quoted = new Set([...unthemed, ...themes.flatMap((theme) => theme.quotes)].map((quote) => quote.text));
  return summary.some((quote) => themes.length > 2 || !quoted.has(quote.text));
}

function briefCard(summary) {
  return (
    hasBrief(summary) &&
    card("brief", "In brief", { facts: "The best quotes overall" }, quoteList(summary.summary, openSource))
  );
}

function unthemedCard(summary) {
  const count = summary.counts.unthemed;
  const facts = sizeOf(count, summary, "like no others so far");
  return (
    count > 0 &&
    card(
      "unthemed",
      "Unthemed",
      { facts },
      quoteList(summary.unthemed, openSource),
      readAll("none", "Without a theme", "Read all texts without a theme"),
    )
  );
}

function hiddenCard(summary) {
  const hidden = summary.themes.filter((theme) => theme.hidden);
  if (!hidden.length) return null;
  const count = hidden.reduce((total, theme) => total + theme.count, 0);
  const row = (theme) =>
    h(
      "li",
      { key: theme.id },
      isolated(theme.label),
      button("Show", () => state.editor.setHidden(theme, false)),
    );
  const facts = sizeOf(count, summary, counted(hidden.length, "theme"));
  return card("hidden", "Hidden", { facts }, state.editor && h("ul.rows", null, hidden.map(row)));
}

function rejectedCard({ counts, rejections }) {
  const row = ([reason, count]) => h("li", null, isolated(reason), h("b", null, number(count)));
  const facts = `${counted(counts.rejected, "text")} could not be used`;
  return (
    counts.rejected > 0 &&
    card("rejected", "Rejected", { facts }, h("ul.rows", null, Object.entries(rejections).map(row)))
  );
}
