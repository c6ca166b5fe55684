const WORDS_SHOWN = 20;
const byId = (id) => document.getElementById(id);
const streams = JSON.parse(byId("data").textContent);

function make(tag, attributes, ...children) {
  const drawn = tag === "circle" || tag === "text";
  const node = drawn ? document.createElementNS(byId("map").namespaceURI, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else if (name === "style") node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

function leadingWords(topic, weight) {
  const relevance = ([, own, all]) => Math.log(own) - (1 - weight) * Math.log(all);
  return topic.words.toSorted((a, b) => relevance(b) - relevance(a)).slice(0, WORDS_SHOWN);
}

function showStream() {
  const { topics } = streams[byId("stream").selectedIndex] ?? { topics: [] };
  const marks = topics.map((topic, index) => {
    const [x, y] = topic.place.map((value) => value * 100);
    const r = Math.max(45 * Math.sqrt(topic.count / topics[0].count), 7);
    return [make("circle", { cx: x, cy: y, r, onclick: () => showTopic(topics, index) }), make("text", { x, y }, index + 1)];
  });
  const buttons = topics.map((topic, index) => {
    const name = leadingWords(topic, 0.6).slice(0, 4).map(([word]) => word).join(", ");
    const label = `${index + 1}. ${name} (${topic.count.toLocaleString()})`;
    return make("button", { onclick: () => showTopic(topics, index) }, label);
  });
  byId("map").replaceChildren(...marks.map(([circle]) => circle), ...marks.map(([, number]) => number));
  byId("topics").replaceChildren(...(buttons.length ? buttons : ["These texts hold no words to make topics of."]));
  showTopic(topics, 0);
}

function showTopic(topics, chosen) {
  const topic = topics[chosen] ?? { words: [], texts: [] };
  document.querySelectorAll("circle").forEach((circle, index) => circle.classList.toggle("chosen", index === chosen));
  document.querySelectorAll("button").forEach((button, index) => button.setAttribute("aria-pressed", index === chosen));
  const texts = topic.texts.flatMap(([text, id]) => [make("blockquote", { dir: "auto" }, text), make("cite", {}, `Text ${id}`)]);
  byId("texts").replaceChildren(...texts);
  byId("relevance").oninput = () => showWords(topic);
  showWords(topic);
}

function showWords(topic) {
  const words = leadingWords(topic, byId("relevance").valueAsNumber);
  const most = Math.max(...words.map(([, , all]) => all));
  const bar = (share, ...inner) => make("div", { style: `width: ${100 * share}%` }, ...inner);
  const rows = words.map(([word, own, all]) => {
    const title = `${Math.round(own)} of ${Math.round(all)}`;
    return make("div", { class: "word", title }, make("bdi", {}, word), bar(all / most, bar(own / all)));
  });
  byId("words").replaceChildren(...rows);
}

byId("stream").append(...streams.map(({ stream }) => make("option", {}, stream)));
byId("stream").hidden = streams.length < 2;
byId("stream").onchange = showStream;
showStream();
