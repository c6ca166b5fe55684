// The side panel: a quote in its source, the texts of a theme, or the results of a search.

import { h } from "./dom.js";
import { counted, when } from "./format.js";
import { markQuote, markWords, quoteBadges, quoteList } from "./quotes.js";
import { state, update } from "./state.js";
import { button, closeModal, dotted, icon, iconButton, isolated, modal, noticeView, notify } from "./widgets.js";

const PREVIEW_CHARACTERS = 480;

const themeOf = (id) => state.summary?.themes.find((theme) => theme.id === (state.summary.merged[id] ?? id));

function openPanel(panel) {
  const opener = document.activeElement;
  update({ panels: [...state.panels, Object.assign(panel, { opener })] });
  document.querySelector(".sheet:not([hidden]) h2").focus();
  return panel;
}

export function closeTopPanel() {
  if (state.panels.length < 2) return closeModal("panel");
  const { opener } = state.panels.at(-1);
  update({ panels: state.panels.slice(0, -1) });
  opener.focus();
}

/** Fill in a panel. Of two requests under one name, only the later counts. */
async function fetchInto(panel, name, request) {
  const slot = (panel[name] = { value: panel[name]?.value, loading: true });
  update();
  try {
    slot.value = await request;
  } catch (error) {
    slot.error = error.message;
  }
  slot.loading = false;
  update();
}

export function openSource(quote) {
  fetchInto(openPanel({ view: sourceView, title: "Source", quote }), "text", state.library.text(quote.id));
}

const openText = (text) => openPanel({ view: sourceView, title: "Whole text", text: { value: text } });

export function openTexts(theme, title) {
  listTexts(openPanel({ view: themeTextsView, title, theme }), "");
}

export function openSearch(query) {
  const panel = openPanel({ view: searchView, title: `“${query}”` });
  listTexts(panel, query);
  if (state.library.answer) fetchInto(panel, "answer", state.library.answer(query));
}

function listTexts(panel, search, earlier) {
  panel.search = search;
  const request = state.library.texts({ theme: panel.theme, search, cursor: earlier?.next });
  const joined = request.then((page) => ({ ...page, texts: [...(earlier?.texts ?? []), ...page.texts] }));
  return fetchInto(panel, "page", joined);
}

/** Take a deleted text out of the lists that are open. */
export function forgetText(id) {
  for (const { page, answer } of state.panels) {
    if (answer?.value) answer.value.summary = answer.value.summary.filter((quote) => quote.id !== id);
    if (!page?.value) continue;
    page.value.texts = page.value.texts.filter((text) => text.id !== id);
    page.value.total &&= page.value.total - 1;
  }
}

export function panelView() {
  const { panels } = state;
  if (!panels.length) return null;
  const sheet = (panel, index) =>
    h(
      "div.sheet",
      { key: index, hidden: index < panels.length - 1 },
      h(
        "div.sheet-top",
        null,
        index > 0 && iconButton("back", "Back", closeTopPanel),
        h("h2", { tabindex: -1 }, isolated(panel.title)),
        iconButton("close", "Close", () => closeModal("panel")),
      ),
      h("div.sheet-body", { tabindex: 0 }, panel.view(panel)),
    );
  return modal("panel", panels.at(-1).title, () => update({ panels: [] }), panels.map(sheet), noticeView());
}

function loaded(slot, view) {
  if (slot?.error) return h("p.error", { role: "alert" }, slot.error);
  return slot?.value ? view(slot.value) : h("p.waiting", null, "Loading…");
}

function sourceView({ quote, text: slot }) {
  return loaded(slot, (text) => {
    const marked = quote && markQuote(text.text, quote);
    return [
      quote && !marked && h("p.error", null, "This text has changed since it was quoted."),
      quote?.verbatim === false && h("p.small", null, "These are the writer’s own words. The quote is not verbatim."),
      h("p.whole-text", { dir: "auto" }, marked ?? text.text),
      quote && h("p.badges", null, quoteBadges(quote)),
      h("div.actions", null, sourceActions(text, marked && quote)),
      factList({ ...quote, ...text }),
    ];
  });
}

function factList(text) {
  const facts = [
    ["id", text.id],
    ["author", text.author],
    ["time", when(text, { exact: true })],
    ["theme", themeOf(text.theme)?.label ?? "none"],
    ["score", text.score],
    ["reply to", text.parent],
    ...Object.entries(text.meta ?? {}),
  ];
  const row = ([name, value]) => [
    h("dt", null, isolated(name)),
    h("dd", null, isolated(typeof value === "object" ? JSON.stringify(value) : String(value))),
  ];
  return h("dl.facts", null, facts.filter(([, value]) => value != null && value !== "").map(row));
}

function sourceActions(text, quote) {
  const { editor } = state;
  const theme = themeOf(quote ? quote.theme : text.theme);
  const copy = () => navigator.clipboard.writeText(quote.text).then(() => notify("Quote copied"));
  return [
    quote && navigator.clipboard && button("Copy quote", copy),
    editor && theme && quote && button(quote.pinned ? "Unpin quote" : "Pin quote", () => editor.pin(theme, quote)),
    editor && theme && quote && button("Reject quote", () => editor.reject(theme, quote)),
    editor && theme && !quote && button("Pin as a quote", () => editor.pin(theme, selectedSpan(text)), PIN_HINT),
    editor && button("Delete text", () => editor.deleteText(text), { class: "danger" }),
  ];
}

const PIN_HINT = { title: "Select some words first to pin only those" };

function selectedSpan({ id, text }) {
  const node = document.querySelector(".sheet:not([hidden]) .whole-text").firstChild;
  const { anchorNode, focusNode, anchorOffset, focusOffset, isCollapsed } = getSelection();
  const selected = !isCollapsed && anchorNode === node && focusNode === node;
  const edges = selected ? [anchorOffset, focusOffset].sort((a, b) => a - b) : [0, text.length];
  const [start, end] = edges.map((offset) => Array.from(text.slice(0, offset)).length);
  return { id, start, end };
}

export function searchBox(label, search) {
  const onsubmit = (event) => {
    event.preventDefault();
    search(event.target.elements.words.value.trim());
  };
  const input = h("input", {
    name: "words",
    type: "search",
    dir: "auto",
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
  });
  return h("form.search-box", { role: "search", "aria-label": label, onsubmit }, icon("search"), input);
}

function themeTextsView(panel) {
  return [searchBox("Search these texts", (words) => listTexts(panel, words)), textList(panel)];
}

function searchView(panel) {
  const answer = ({ summary }) =>
    summary.length ? quoteList(summary, openSource) : h("p.small", null, "No quote answers this.");
  return [
    panel.answer && h("section.answer", null, h("h3.eyebrow", null, "What people say"), loaded(panel.answer, answer)),
    h("h3.eyebrow", null, "Texts with these words"),
    textList(panel),
  ];
}

function textList(panel) {
  const item = (text) =>
    h(
      "li",
      { key: text.id },
      h("p", { dir: "auto" }, markWords(text.text, panel.search, PREVIEW_CHARACTERS)),
      button(
        dotted([text.author, `id ${text.id}`, when(text), panel.theme == null && themeOf(text.theme)?.label]),
        () => openText(text),
        { class: "source", title: "Show the whole text" },
      ),
    );
  return loaded(panel.page, (page) => {
    const size =
      page.total == null && page.next
        ? `The latest ${counted(page.texts.length, "text")}`
        : counted(page.total ?? page.texts.length, "text");
    const more = () => !panel.page.loading && listTexts(panel, panel.search, page);
    return [
      h("p.small", { role: "status" }, size, state.library.caveat),
      h("ul.texts", null, page.texts.map(item)),
      page.next && button("Show more", more),
    ];
  });
}
