// The HTTP API. Addresses are relative, so the page also works behind a proxy's path prefix.

const RECONNECT_MILLISECONDS = 3000;

function address(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

async function call(method, url, body) {
  const response = await fetch(url, { method, body }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? `The server answered ${response.status}.`), { status: response.status });
}

export const listStreams = async () => (await call("GET", "streams")).streams;

/** The server answers a right token with a cookie, which then goes with every request. */
export const offerToken = (token) => fetch(address("./", { token }));

export function streamApi(stream) {
  const base = `streams/${encodeURIComponent(stream)}`;
  const get = (path, parameters) => call("GET", address(`${base}/${path}`, parameters));
  return {
    summary: (by) => get("summary", { by, fresh: false }),
    settle: () => get("summary"),
    answer: (query) => get("summary", { query }),
    fields: async () => (await get("fields")).fields,
    texts: (parameters) => get("texts", parameters),
    async text(id) {
      const [text] = (await get("texts", { id })).texts;
      if (!text) throw new Error("This text has been deleted, or has left the window.");
      return text;
    },
    steer: (steering) => call("POST", `${base}/steering`, JSON.stringify(steering)),
    addFile: (file, options) => call("POST", address(`${base}/files`, { name: file.name, ...options }), file),
    deleteText: (id) => call("DELETE", address(`${base}/texts`, { id })),
    deleteStream: () => call("DELETE", base),
    exportAddress: (format, by) => address(`${base}/export`, { format, by }),
    watch: (handlers) => watchEvents(`${base}/events`, handlers),
  };
}

/** Returns a function that stops watching. */
function watchEvents(url, { connected, ...handlers }) {
  let source, timer;
  const disconnect = () => {
    clearTimeout(timer);
    source?.close();
  };
  const connect = () => {
    disconnect();
    // A browser has six connections for all its tabs on a server, so a hidden tab gives up its own.
    if (document.hidden) return;
    source = new EventSource(url);
    for (const [name, handle] of Object.entries(handlers))
      source.addEventListener(name, ({ data }) => handle(JSON.parse(data)));
    source.onopen = () => connected(true);
    source.onerror = () => {
      connected(false);
      if (source.readyState === EventSource.CLOSED) timer = setTimeout(connect, RECONNECT_MILLISECONDS);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
  return () => {
    document.removeEventListener("visibilitychange", connect);
    disconnect();
  };
}
