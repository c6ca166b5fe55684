// Adding files, chosen or dropped anywhere on the page.

import { listStreams, streamApi } from "./api.js";
import { counted, number } from "./format.js";
import { ask, textInput } from "./forms.js";
import { state, update } from "./state.js";
import { notify } from "./widgets.js";

export function chooseFiles(handle) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => handle([...input.files]);
  input.click();
}

export function acceptDrops(handle) {
  const onFiles = (type, react) =>
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      react(event);
    });
  onFiles("dragover", () => state.dragging || update({ dragging: true }));
  onFiles("dragleave", ({ relatedTarget }) => relatedTarget || update({ dragging: false }));
  onFiles("drop", ({ dataTransfer }) => {
    update({ dragging: false });
    handle([...dataTransfer.files]);
  });
}

/** A name that no stream has, since texts without ids would count twice if a file went into its stream again. */
async function freshName(file) {
  const taken = (await listStreams()).map(({ stream }) => `${stream}: `); // A survey's streams are "name: question".
  const stem =
    file.name
      .replace(/(\.[a-z]\w{1,6}){1,2}$|^\.+/gi, "")
      .slice(0, 150)
      .toWellFormed() || "file";
  let name = stem;
  for (let copy = 2; taken.some((other) => other.startsWith(`${name}: `)); copy++) name = `${stem} ${copy}`;
  return name;
}

/** Add the files to one stream, a new one unless `stream` is given, and then call `done` with its name. */
export async function addFiles(files, stream, done) {
  const total = { accepted: 0, redelivered: 0, rejected: 0, errors: [], notes: [], streams: new Set() };
  const send = async (file, options) => {
    const added = await streamApi(stream).addFile(file, options);
    for (const count of ["accepted", "redelivered", "rejected"]) total[count] += added[count];
    for (const list of ["errors", "notes"]) total[list].push(...added[list]);
    await done(added.streams[0] ?? stream);
    for (const name of added.streams) total.streams.add(name);
  };
  const failures = [];
  for (const file of files) {
    notify(`Reading ${file.name}…`, { busy: true });
    try {
      stream ??= await freshName(file);
      await send(file);
    } catch (error) {
      if (files.length === 1 && error.status === 400 && /text.column/.test(error.message)) {
        return askForColumn(
          error,
          (column) => send(file, { text_column: column }),
          () => reportAdded(total, []),
        );
      }
      failures.push(error.message);
    }
  }
  if (failures.length < files.length) reportAdded(total, failures);
  else if (failures.length) notify("Nothing was added", { problem: true, details: failures });
}

function askForColumn(error, submit, after) {
  update({ notice: null });
  ask({
    title: "Which column holds the texts?",
    note: error.message,
    label: "Column",
    control: textInput({ required: true }),
    verb: "Read the file",
    submit,
    after,
  });
}

function reportAdded({ accepted, redelivered, rejected, errors, notes, streams }, failures) {
  const parts = [
    `${counted(accepted, "text")} added${streams.size > 1 ? ` in ${streams.size} streams` : ""}`,
    redelivered && `${number(redelivered)} already here`,
    rejected && `${number(rejected)} rejected`,
    failures.length && `${counted(failures.length, "file")} not read`,
  ];
  const details = [...failures, ...errors.slice(0, 3), ...notes.slice(0, 3)];
  notify(parts.filter(Boolean).join(", "), { problem: failures.length + rejected > 0, details });
}
