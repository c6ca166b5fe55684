// Keeps the page still under a reader. Numbers always follow the stream; words and order wait for a pause.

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
  if (reading) next = withWordsOf(shown, next);
  keepingPlace(() => update({ summary: next, behind: wordsOf(next) !== wordsOf(summary) }));
}

function inOrderOf(shown, summary) {
  const places = new Map(shown.themes.map((theme, place) => [theme.id, place]));
  const place = (theme) => places.get(theme.id) ?? places.size;
  return { ...summary, themes: summary.themes.toSorted((a, b) => place(a) - place(b)) };
}

function withWordsOf(shown, summary) {
  const before = new Map(shown.themes.filter((theme) => theme.quotes.length).map((theme) => [theme.id, theme]));
  const themes = summary.themes.map((theme) => {
    const { label, quotes } = before.get(theme.id) ?? theme;
    return { ...theme, label, quotes };
  });
  return { ...summary, themes, summary: shown.summary, unthemed: shown.unthemed };
}

function wordsOf({ themes, summary, unthemed }) {
  const words = (quotes) => quotes.map(({ text, copies, pinned }) => [text, copies, pinned]);
  return JSON.stringify([
    themes.map((theme) => [theme.id, theme.label, words(theme.quotes)]),
    words(summary),
    words(unthemed),
  ]);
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
