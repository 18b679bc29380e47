// Text always goes in as text, since all of it comes from a dataset or a snapshot.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) if (value != null) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

export const element = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

export const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function fill(id, ...children) {
  byId(id).replaceChildren();
  filled(byId(id), {}, children);
}

export function say(text, isError = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("danger", isError);
}
