// Draws new content over old, so that focus, selected text and scroll positions stay as they are.

const identityOf = (node) => `${node.nodeName} ${node.id ?? ""} ${node.dataset?.key ?? ""}`;

/** Makes the children of `parent` equal to `wanted`. An old node with the same identity is kept. */
function redraw(parent, wanted) {
  const focused = document.activeElement;
  patchChildren(parent, wanted);
  // A node that had to be moved has lost the focus.
  if (document.activeElement !== focused) focused?.focus({ preventScroll: true });
}

function patchChildren(parent, wanted) {
  const old = Map.groupBy(parent.childNodes, identityOf);
  const nodes = wanted.map((node) => patch(old.get(identityOf(node))?.shift(), node));
  for (const unused of [...old.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function patch(old, node) {
  if (!old) return node;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== node.data) old.data = node.data;
    return old;
  }
  // Whether a list is unfolded is the reader's choice.
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  old.onclick = node.onclick;
  patchChildren(old, [...node.childNodes]);
  return old;
}
