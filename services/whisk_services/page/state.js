// What the page shows. Views read `state`; everything else changes it through `update`.

import { patch } from "./dom.js";

export const state = {
  summary: null,
  library: null, // where texts and answers come from: the server, or the saved file itself
  editor: null, // what changes a stream; a saved file has none
  panels: [], // the side panel shows the last, and Back leads to the one before
  form: null,
  notice: null,
};

let rootView = () => [];

export function show(view) {
  rootView = view;
  update();
}

export function update(changes) {
  Object.assign(state, changes);
  const focused = document.activeElement;
  patch(document.getElementById("app"), rootView());
  if (document.activeElement === document.body && focused.isConnected) focused.focus({ preventScroll: true });
}
