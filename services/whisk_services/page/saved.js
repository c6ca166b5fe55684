// The entry point of a saved report, whose summaries and quoted texts are inside the file.

import { h } from "./dom.js";
import { panelView } from "./panel.js";
import { searchWords } from "./quotes.js";
import { reportView } from "./report.js";
import { show, state, update } from "./state.js";
import { button, topBar } from "./widgets.js";

const saved = JSON.parse(document.getElementById("data").textContent);

function savedLibrary(summary) {
  const wholeTexts = new Map(
    saved.sources.filter(([stream]) => stream === summary.stream).map(([, id, text]) => [id, text]),
  );
  const quotes = [...summary.summary, ...summary.unthemed, ...summary.themes.flatMap((theme) => theme.quotes)];
  const texts = new Map(
    quotes
      .filter(({ id }) => wholeTexts.has(id))
      .map((quote) => [quote.id, { ...quote, text: wholeTexts.get(quote.id) }]),
  );
  return {
    caveat: ". This file holds only the texts that it quotes.",
    async text(id) {
      if (!texts.has(id)) throw new Error("This file does not hold the whole text.");
      return texts.get(id);
    },
    async texts({ search }) {
      const words = searchWords(search.toLowerCase());
      return {
        texts: [...texts.values()].filter(({ text }) => words.every((word) => text.toLowerCase().includes(word))),
      };
    },
  };
}

function chooseSummary(index) {
  const summary = saved.summaries[index];
  update({ summary, library: savedLibrary(summary) });
}

function savedView() {
  const option = ({ stream, query }, index) =>
    h("option", { value: index }, query == null ? stream : `${stream}: ${query}`);
  const chooser = h(
    "select",
    { "aria-label": "Report", onchange: ({ target }) => chooseSummary(target.value) },
    saved.summaries.map(option),
  );
  return [
    topBar(
      saved.summaries.length > 1 && chooser,
      h("span.spacer"),
      button("Print", () => print()),
    ),
    state.summary ? reportView(state.summary) : h("main.welcome", null, h("h1", null, "No texts")),
    panelView(),
  ];
}

if (saved.summaries.length) chooseSummary(0);
show(savedView);
