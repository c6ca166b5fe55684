// Views describe elements with `h`, and `patch` changes only what differs, so focus, selection and scroll survive.
// Strings always become text nodes: nothing on the page is ever parsed as markup.

const SVG_TAGS = new Set(["svg", "path", "circle"]);
const described = new WeakMap();

/** `h("p.note", {title: "x"}, "text")`. `key` names an element among its siblings; `style` is an object. */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const className = [...classes, props?.class].filter(Boolean).join(" ") || null;
  return { tag, key: `${selector} ${props?.key ?? ""}`, props: { ...props, key: null, class: className }, children };
}

export function patch(parent, children) {
  const wanted = children
    .flat(Infinity)
    .filter(Boolean)
    .map((child) => (typeof child === "object" ? child : { key: "text", text: String(child) }));
  const spare = Map.groupBy(parent.childNodes, (node) => described.get(node)?.key);
  const nodes = wanted.map((view) => spare.get(view.key)?.shift() ?? createNode(view));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    updateNode(node, wanted[index]);
  });
}

function createNode({ tag }) {
  if (!tag) return document.createTextNode("");
  return SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
}

function updateNode(node, view) {
  const before = described.get(node);
  described.set(node, view);
  if (!view.tag) {
    if (node.data !== view.text) node.data = view.text;
    return;
  }
  patch(node, view.children);
  for (const name of Object.keys({ ...before?.props, ...view.props })) {
    const value = view.props[name];
    if (value === before?.props[name]) continue;
    if (name.startsWith("on")) node[name] = value;
    else if (name === "value") node.value = value ?? "";
    else if (name === "style") for (const [key, rule] of Object.entries(value)) node.style.setProperty(key, rule);
    else if (value == null || value === false) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? "" : value);
  }
  if (!before) view.props.onmount?.(node);
}
