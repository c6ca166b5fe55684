// The entry point of the served page: the report, with the controls that need a server.

import { offerToken } from "./api.js";
import { catchUp } from "./calm.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { formView } from "./forms.js";
import { panelView } from "./panel.js";
import { reportView } from "./report.js";
import { leaveStream, navigate, refreshLists, showAdded, start } from "./session.js";
import { show, state, update } from "./state.js";
import { acceptDrops, addFiles, chooseFiles } from "./upload.js";
import { badge, button, icon, isolated, menu, noticeView, topBar } from "./widgets.js";

const EXPORTS = { html: "Web page", markdown: "Markdown", csv: "Spreadsheet (CSV)", json: "JSON" };
const EVENT_NAMES = { born: "new", surging: "rising", merged: "merged", split: "split off", faded: "faded" };
const MOST_FIELD_VALUES = 50;

const addAsStream = (files) => addFiles(files, null, showAdded);
const addToStream = (files) => addFiles(files, state.stream, showAdded);

function liveView() {
  if (state.locked) return [topBar(), tokenView()];
  return [
    topBar(streamChooser(), connection(), h("span.spacer"), streamActions()),
    state.summary?.counts.received
      ? reportView(state.summary, { tools: breakdownChooser(), aside: recentChanges() })
      : emptyView(),
    state.behind && button("Show the latest quotes and order", catchUp, { class: "catch-up" }),
    panelView(),
    formView(),
    !state.panels.length && noticeView(),
    state.dragging && h("div.drop-cover", null, h("p", null, "Drop to find its themes")),
  ];
}

function streamChooser() {
  const names = new Set([...(state.streams ?? []).map(({ stream }) => stream), state.stream].filter(Boolean));
  const props = {
    "aria-label": "Stream",
    value: state.stream,
    onchange: ({ target }) => navigate({ stream: target.value }),
  };
  return (
    names.size > 0 &&
    h(
      "select",
      props,
      [...names].map((name) => h("option", { key: name, value: name }, name)),
    )
  );
}

function connection() {
  if (state.connected && !state.stream) return null;
  return h(
    "span.connection",
    { role: "status", class: !state.connected && "lost" },
    h("span", null, state.connected ? "Live" : "Reconnecting…"),
  );
}

function streamActions() {
  const { summary, library, editor, by } = state;
  const link = ([format, label]) => h("a.button", { href: library.exportAddress(format, by), download: true }, label);
  return (
    state.stream && [
      button([icon("upload"), h("span.wide-only", null, "Open a file")], () => chooseFiles(addAsStream), {
        "aria-label": "Open a file",
      }),
      summary && menu("Export", null, Object.entries(EXPORTS).map(link)),
      menu(icon("more"), "Change this stream", [
        button("Add a file to this stream…", () => chooseFiles(addToStream)),
        summary && button("Delete this stream…", () => editor.deleteStream(summary, leaveStream), { class: "danger" }),
      ]),
    ]
  );
}

function breakdownChooser() {
  const useful = state.fields.filter(({ distinct }) => distinct > 1 && distinct <= MOST_FIELD_VALUES);
  const names = new Set([...useful.map(({ name }) => name), "sentiment", state.by].filter(Boolean));
  const props = {
    "aria-label": "Break down by",
    value: state.by ?? "",
    onchange: ({ target }) => navigate({ stream: state.stream, by: target.value }),
  };
  const options = [...names].sort().map((name) => h("option", { key: name, value: name }, `By ${name}`));
  return h("select", props, h("option", { value: "" }, state.by ? "No breakdown" : "Break down…"), options);
}

function recentChanges() {
  const row = ({ number, kind, label, theme, count }) =>
    h(
      "li",
      { key: number, title: counted(count, "text") },
      badge(EVENT_NAMES[kind] ?? kind),
      isolated(label || `theme ${theme}`),
    );
  return (
    state.events.length > 0 &&
    h("section.changes", null, h("h2.eyebrow", null, "Recent changes"), h("ul", null, state.events.map(row)))
  );
}

function emptyView() {
  const { streams, stream, summary } = state;
  const awaited = !summary && streams?.some((known) => known.stream === stream && known.counts.received);
  if (!streams || awaited) return h("main.welcome", null, h("p.waiting", null, "Loading…"));
  const url = new URL(`streams/${encodeURIComponent(stream ?? "comments").replaceAll("'", "%27")}/texts`, location);
  return h(
    "main.welcome",
    null,
    h("h1", null, stream ? ["Waiting for texts in “", isolated(stream), "”"] : "What are people saying?"),
    h("p.lead", null, "whisk sorts comments into themes, counts every one, and shows quotes that you can check."),
    h(
      "div.drop-zone",
      null,
      icon("upload"),
      h("p", null, "Drop a file of comments, reviews or a transcript"),
      button("Choose a file", () => chooseFiles(stream ? addToStream : addAsStream), { class: "primary" }),
      h("p.small", null, "CSV, Excel, JSON, subtitles or plain text"),
    ),
    h("p.small", null, "Or send texts as they come, and watch the themes form:"),
    h("pre", { tabindex: 0 }, `curl '${url}' \\\n  -d '{"text": "Keep the night bus."}'`),
  );
}

function tokenView() {
  const onsubmit = async (event) => {
    event.preventDefault();
    await offerToken(event.target.elements.token.value.trim());
    await refreshLists();
    update({ refused: state.locked });
  };
  return h(
    "main.welcome",
    null,
    h("h1", null, "This server needs a token"),
    h("p.lead", null, "Ask whoever runs it."),
    h(
      "form.token",
      { onsubmit },
      h("input", {
        name: "token",
        type: "password",
        required: true,
        "aria-label": "Token",
        onmount: (input) => input.focus(),
      }),
      h("button.primary", null, "Open"),
    ),
    state.refused && h("p.error", { role: "alert" }, "That is not the token."),
  );
}

show(liveView);
acceptDrops((files) => (state.stream && !state.summary ? addToStream : addAsStream)(files));
start();
