// Holds what a watcher is looking at still, while results arrive above it.

function isInView(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom > document.querySelector("nav").offsetHeight && top < innerHeight;
}

/** A running episode is no use here, since its row moves when it ends. */
function watchedNode() {
  const focused = document.activeElement;
  const isSteady = (node) => !node.closest("tr")?.querySelector(".pill.running") && isInView(node);
  if (focused?.closest("main") && isSteady(focused)) return focused;
  if (!scrollY && !isFiltered()) return null;
  const isAtTable = isFiltered() || byId("episodes").getBoundingClientRect().top < innerHeight / 2;
  const firstOf = (selector) => [...document.querySelectorAll(selector)].find(isSteady);
  const inTable = isAtTable && firstOf("#episodes .filters, #table tbody tr, #episodes footer");
  return inTable || firstOf("#overview .card");
}

function keepingPlace(update) {
  const node = watchedNode();
  const top = node?.getBoundingClientRect().top;
  update(node?.closest("#table tbody tr")?.dataset.key);
  if (node?.isConnected) scrollBy(0, node.getBoundingClientRect().top - top);
}
