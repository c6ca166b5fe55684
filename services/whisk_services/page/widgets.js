// Small parts that several views share.

import { h } from "./dom.js";
import { state, update } from "./state.js";

const ICONS = {
  back: "M14 6l-6 6 6 6",
  close: "M6 6l12 12M18 6L6 18",
  logo: "M6 7.5h12M6 12h8M6 16.5h4",
  more: "M5 12h.01M12 12h.01M19 12h.01",
  search: "M10.5 17a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13zM15.5 15.5L20 20",
  upload: "M12 16V4M7 9l5-5 5 5M5 20h14",
};

export const icon = (name) =>
  h(`svg.icon.${name}`, { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));

export const button = (label, onclick, props) => h("button", { type: "button", onclick, ...props }, label);

export const iconButton = (name, label, onclick) =>
  button(icon(name), onclick, { class: "round", "aria-label": label });

/** Someone else's words, kept apart so that their direction cannot reorder ours. */
export const isolated = (text) => h("bdi", null, text);

export const dotted = (parts) => parts.filter(Boolean).map((part, index) => [index > 0 && " · ", isolated(part)]);

export const badge = (label, kind = "") => h("span.badge", { class: kind }, label);

export const topBar = (...controls) =>
  h(
    "header.top",
    null,
    h("div.top-row", null, h("span.brand", null, icon("logo"), h("span", null, "whisk")), controls),
  );

export function menu(face, label, items) {
  const close = (details) => {
    details.open = false;
    details.firstChild.focus();
  };
  return h(
    "details.menu",
    { key: label ?? face, onkeydown: (event) => event.key === "Escape" && close(event.currentTarget) },
    h("summary.button", { "aria-label": label, class: label && "round" }, face),
    h("div.menu-items", { onclick: (event) => close(event.currentTarget.parentNode) }, items),
  );
}

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    for (const open of document.querySelectorAll(".menu[open]")) open.open = open.contains(target);
  });
}

/** A modal dialog. It hands focus back to its opener when it closes. */
export function modal(kind, title, onclose, ...children) {
  const props = {
    "aria-label": title,
    onclose,
    onmount: (dialog) => dialog.showModal(),
    onpointerdown: ({ target, currentTarget }) => target === currentTarget && target.close(),
  };
  return h(`dialog.${kind}`, props, children);
}

export const closeModal = (kind) => document.querySelector(`dialog.${kind}`)?.close();

/** Good news leaves by itself; a problem stays until it is dismissed. */
export function notify(text, { problem = false, busy = false, details = [] } = {}) {
  const notice = { text, problem, busy, details };
  update({ notice });
  if (!problem && !busy)
    setTimeout(() => state.notice === notice && update({ notice: null }), 5000 * (1 + details.length));
}

export function noticeView() {
  const { notice } = state;
  return h(
    "div.notices",
    { role: "status" },
    notice &&
      h(
        "div.notice",
        { class: notice.problem ? "problem" : notice.busy && "busy" },
        h(
          "div",
          null,
          h("p", null, notice.text),
          notice.details.map((line) => h("p.small", null, line)),
        ),
        notice.problem && iconButton("close", "Dismiss", () => update({ notice: null })),
      ),
  );
}
