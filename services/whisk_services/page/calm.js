// Keeps the page still under a reader. Counts and labels follow the stream; order and quotes in view wait for a pause.

import { state, update } from "./state.js";

const PAUSE_MILLISECONDS = 20_000;
const OWN_CHANGE_MILLISECONDS = 3000;

let latest = null;
let lastActivity = -Infinity;
let expectedUntil = 0;

for (const type of ["pointermove", "pointerdown", "keydown", "wheel"]) {
  addEventListener(type, () => (lastActivity = performance.now()), { passive: true });
}
setInterval(() => state.behind && !isReading() && present(latest), 1000);

function isReading() {
  if (performance.now() < expectedUntil) return false;
  return performance.now() - lastActivity < PAUSE_MILLISECONDS || !getSelection().isCollapsed;
}

/** The reader has just changed something, and wants to see it as soon as it arrives. */
export function expectChange() {
  expectedUntil = performance.now() + OWN_CHANGE_MILLISECONDS;
  if (latest) present(latest);
}

export const catchUp = () => update({ summary: latest, behind: false });

export function present(summary) {
  latest = summary;
  const shown = state.summary;
  if (!summary || !shown?.themes.length) return catchUp();
  const reading = isReading();
  let next = reading || scrollY > 0 ? inOrderOf(shown, summary) : summary;
  if (reading) next = withQuotesOf(shown, next);
  keepingPlace(() => update({ summary: next, behind: wordsOf(next) !== wordsOf(summary) }));
}

function inOrderOf(shown, summary) {
  const places = new Map(shown.themes.map((theme, place) => [theme.id, place]));
  const place = (theme) => places.get(theme.id) ?? places.size;
  return { ...summary, themes: summary.themes.toSorted((a, b) => place(a) - place(b)) };
}

function inView(id) {
  const box = document.getElementById(id)?.getBoundingClientRect();
  return box && box.bottom > 0 && box.top < innerHeight;
}

/** A count that fell may mean that a quoted text was deleted or moved, so those quotes are not held. */
function withQuotesOf(shown, summary) {
  const held = (id, grew, before, now) => {
    if (!grew || !before.length || !inView(id)) return now;
    return before.map((quote) => now.find((fresh) => fresh.id === quote.id && fresh.text === quote.text) ?? quote);
  };
  const earlier = new Map(shown.themes.map((theme) => [theme.id, theme]));
  const themes = summary.themes.map((theme) => {
    const before = earlier.get(theme.id) ?? theme;
    return { ...theme, quotes: held(`theme-${theme.id}`, theme.count >= before.count, before.quotes, theme.quotes) };
  });
  const grew = (count) => summary.counts[count] >= shown.counts[count];
  return {
    ...summary,
    themes,
    summary: held("brief", grew("received"), shown.summary, summary.summary),
    unthemed: held("unthemed", grew("unthemed"), shown.unthemed, summary.unthemed),
  };
}

function wordsOf({ themes, summary, unthemed }) {
  const words = (quotes) => quotes.map((quote) => quote.text);
  return JSON.stringify([themes.map((theme) => [theme.id, words(theme.quotes)]), words(summary), words(unthemed)]);
}

/** Scroll by as much as the first card in view has moved. Not every browser does this by itself. */
function keepingPlace(change) {
  const cards = scrollY > 0 ? [...document.querySelectorAll(".card")] : [];
  const tops = cards
    .map((card) => [card, card.getBoundingClientRect().top])
    .filter(([card, top]) => top + card.offsetHeight > 80);
  change();
  const [card, top] = tops.find(([card]) => card.isConnected) ?? [];
  if (card) scrollBy(0, card.getBoundingClientRect().top - top);
}
