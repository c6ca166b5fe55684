// A small dialog that asks for one thing, and stays open with the server's reason if that fails.

import { h } from "./dom.js";
import { state, update } from "./state.js";
import { button, closeModal, modal } from "./widgets.js";

/** `submit` gets the value of `control`, and may throw. */
export const ask = (form) => update({ form });

export function formView() {
  const { form } = state;
  if (!form) return null;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (form.busy) return;
    Object.assign(form, { busy: true, error: null });
    update();
    try {
      await form.submit(new FormData(event.target).get("answer"));
      closeModal("form");
      form.after?.();
    } catch (error) {
      Object.assign(form, { busy: false, error: error.message });
      update();
    }
  };
  return modal(
    "form",
    form.title,
    () => update({ form: null }),
    h(
      "form",
      { onsubmit },
      h("h2", null, form.title),
      form.note && h("p", null, form.note),
      form.control && h("label", null, form.label, form.control),
      form.error && h("p.error", { role: "alert" }, form.error),
      h(
        "div.actions",
        null,
        button("Cancel", () => closeModal("form")),
        h("button", { class: form.danger ? "primary danger" : "primary", "aria-busy": String(!!form.busy) }, form.verb),
      ),
    ),
  );
}

export const textInput = (props) => h("input", { name: "answer", dir: "auto", autocomplete: "off", ...props });
