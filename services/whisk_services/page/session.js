// Which stream the page is watching. The address holds it, as `#stream=NAME&by=FIELD`, so views can be linked to.

import { listStreams, streamApi } from "./api.js";
import { expectChange, present } from "./calm.js";
import { editorFor } from "./editor.js";
import { state, update } from "./state.js";
import { notify } from "./widgets.js";

const EVENTS_SHOWN = 5;
const LISTS_MILLISECONDS = 5000;
const FIRST_STREAM_MILLISECONDS = 1000;

Object.assign(state, { streams: null, stream: null, by: null, fields: [], events: [], connected: true, locked: false });

let stopWatching = () => {};

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

export function navigate({ stream, by }) {
  location.hash = new URLSearchParams(Object.entries({ stream, by }).filter(([, value]) => value));
}

export async function start() {
  addEventListener("hashchange", followAddress);
  await refreshLists();
  for (;;) {
    await pause(state.stream ? LISTS_MILLISECONDS : FIRST_STREAM_MILLISECONDS);
    if (!document.hidden && !state.locked) await refreshLists();
  }
}

export async function refreshLists() {
  try {
    update({ streams: await listStreams(), locked: false, connected: state.stream ? state.connected : true });
  } catch (error) {
    return update({ locked: error.status === 401, connected: false });
  }
  followAddress();
  if (state.summary) refreshFields();
}

async function refreshFields() {
  const { library } = state;
  const fields = await library.fields().catch(() => state.fields);
  if (library === state.library) update({ fields });
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const stream = address.get("stream") ?? state.streams?.[0]?.stream ?? null;
  if (stream && !address.has("stream")) history.replaceState(null, "", `#${new URLSearchParams({ stream })}`);
  const by = address.get("by");
  if (stream === state.stream && by === state.by) return;
  stopWatching();
  if (stream !== state.stream) {
    const library = stream && streamApi(stream);
    update({
      stream,
      summary: null,
      library,
      editor: library && editorFor(library),
      panels: [],
      form: null,
      fields: [],
      events: [],
    });
    present(null);
    document.title = stream ? `${stream} · whisk` : "whisk";
  }
  update({ by });
  if (stream) stopWatching = watch(state.library, by);
}

function watch(api, by) {
  let watching = true;
  const receive = (summary) => {
    if (!watching) return;
    const first = !state.summary;
    present(summary);
    if (first) refreshFields();
  };
  const fetchBreakdown = oneAtATime(() =>
    api.summary(by).then(receive, (error) => {
      if (!watching || error.status === 404) return;
      notify(error.message, { problem: true });
      if (error.status === 400) navigate({ stream: state.stream });
    }),
  );
  const stop = api.watch({
    connected: (connected) => update({ connected }),
    summary: by ? fetchBreakdown : receive,
    theme: (event) => update({ events: [event, ...state.events].slice(0, EVENTS_SHOWN) }),
    dropped() {
      update({ events: [] });
      present(null);
      refreshLists();
    },
  });
  return () => {
    watching = false;
    stop();
  };
}

/** Calls made while `task` runs become one more run. It then rests as long as it ran, to leave the server time. */
function oneAtATime(task) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      const started = performance.now();
      await task();
      await pause(performance.now() - started);
    }
    running = false;
  };
}

export async function showAdded(stream) {
  await streamApi(stream)
    .settle()
    .catch(() => {}); // On Kafka the stream may not be there yet.
  expectChange();
  if (stream !== state.stream) navigate({ stream });
  await refreshLists();
}

export async function leaveStream() {
  const streams = await listStreams().catch(() => state.streams);
  update({ streams: streams.filter(({ stream }) => stream !== state.stream) });
  navigate({});
}
