// Steering and deleting: what a person can change about a stream.

import { expectChange } from "./calm.js";
import { h } from "./dom.js";
import { counted, number } from "./format.js";
import { ask, textInput } from "./forms.js";
import { closeTopPanel, forgetText } from "./panel.js";
import { state } from "./state.js";
import { isolated, notify } from "./widgets.js";

const named = (name) => ["“", isolated(name), "”"];
const spanOf = ({ id, start, end }) => ({ id, start, end });

export function editorFor(api) {
  const steer = async (action, theme, details) => {
    await api.steer({ action, theme: theme.id, ...details });
    expectChange();
  };
  const report = (request, done) => request.then(done, (error) => notify(error.message, { problem: true }));
  const leaveWith = (message) => () => {
    closeTopPanel();
    notify(message);
  };
  return {
    rename: (theme) =>
      ask({
        title: "Rename the theme",
        note: "Leave the name empty to go back to the one that whisk found.",
        label: "Name",
        control: textInput({ value: theme.label, maxlength: 200, onfocus: ({ target }) => target.select() }),
        verb: "Rename",
        submit: (label) => steer("rename", theme, { label: label.trim() || null }),
      }),

    merge(theme) {
      const others = state.summary.themes.filter((other) => other.id !== theme.id);
      const option = (other) => h("option", { value: other.id }, `${other.label} (${number(other.count)})`);
      ask({
        title: "Merge the theme",
        note: [
          "The texts of ",
          named(theme.label),
          ", and later ones like them, join another theme. This cannot be undone.",
        ],
        label: "Merge into",
        control: h("select", { name: "answer" }, others.map(option)),
        verb: "Merge",
        submit: (into) => steer("merge", theme, { into: Number(into) }),
        after: () => notify("Themes merged"),
      });
    },

    setHidden: (theme, hidden) =>
      report(steer(hidden ? "hide" : "show", theme), () =>
        notify([
          named(theme.label),
          hidden ? " is hidden. Show it again from the foot of the page." : " is shown again.",
        ]),
      ),

    pin: (theme, quote) =>
      report(
        steer(quote.pinned ? "unpin" : "pin", theme, { quote: spanOf(quote) }),
        leaveWith(quote.pinned ? "Quote unpinned" : "Quote pinned"),
      ),

    reject: (theme, quote) =>
      ask({
        title: "Reject this quote?",
        note: "It will not be chosen again. Its text is kept and still counts.",
        verb: "Reject",
        submit: () => steer("reject", theme, { quote: spanOf(quote) }),
        after: leaveWith("Quote rejected"),
      }),

    deleteText: ({ id }) =>
      ask({
        title: "Delete this text?",
        note: "It leaves the counts, the quotes and storage. This cannot be undone.",
        verb: "Delete",
        danger: true,
        async submit() {
          await api.deleteText(id);
          forgetText(id);
          expectChange();
        },
        after: leaveWith("Text deleted"),
      }),

    deleteStream: ({ stream, counts }, after) =>
      ask({
        title: "Delete this stream?",
        note: [named(stream), ` and its ${counted(counts.received, "text")} leave storage. This cannot be undone.`],
        verb: "Delete",
        danger: true,
        submit: api.deleteStream,
        after,
      }),
  };
}
