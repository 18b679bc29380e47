// Wires a comparison's controls. The address holds the filter, the open example and its attempts.

const dialog = byId("example");
const placeNow = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let openRow = null;

function followAddress() {
  const { show, search = "", example, a, b } = placeNow();
  filterList(FILTERS.has(show) ? show : FIRST_FILTER, search);
  const before = openRow;
  openRow = rows.find((row) => row.id === example);
  if (!openRow) {
    dialog.close();
    return focusRow(before);
  }
  drawExample(openRow, [Number(a), Number(b)]);
  byId("previous-example").disabled = !neighbour(-1);
  byId("next-example").disabled = !neighbour(1);
  if (!dialog.open) dialog.showModal();
  if (openRow === before) return;
  byId("example-body").scrollTop = 0;
  // What had the keyboard may have been redrawn or disabled.
  if (!document.activeElement.matches("dialog button:enabled")) byId("example-body").focus();
}

function replaceAddress(changes) {
  history.replaceState(history.state, "", addressOf(changes));
  followAddress();
}

/** Opening adds one entry to the history, so that Back closes. Closing takes that entry away. */
function openExample(id) {
  history.pushState({ openedHere: true }, "", addressOf({ example: id }));
  followAddress();
}

function closeExample() {
  if (!history.state?.openedHere) return replaceAddress({});
  history.back();
}

function neighbour(by) {
  const at = list.matching.indexOf(openRow);
  return at < 0 ? undefined : list.matching[at + by];
}

function moveExample(by) {
  if (neighbour(by)) replaceAddress({ example: neighbour(by).id });
}

function turnPage(by) {
  focusRow(list.matching[(list.page + by) * PAGE_SIZE]);
}

addEventListener("popstate", followAddress);
byId("search").oninput = ({ target }) => replaceAddress({ search: target.value });
byId("previous-page").onclick = () => turnPage(-1);
byId("next-page").onclick = () => turnPage(1);
byId("previous-example").onclick = () => moveExample(-1);
byId("next-example").onclick = () => moveExample(1);
byId("close").onclick = () => dialog.close();
dialog.onclose = () => openRow && !dialog.open && closeExample();

byId("kinds").onclick = ({ target }) => {
  const show = target.closest("button")?.dataset.show;
  if (show) replaceAddress({ show });
};

byId("list").onclick = (event) => {
  const id = event.target.closest("tr")?.dataset.id;
  if (!id || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openExample(id);
};

dialog.onclick = ({ target }) => {
  if (target === dialog) return dialog.close();
  const attempt = target.closest("[data-attempt]")?.dataset.attempt;
  if (!attempt) return;
  const { run } = target.closest("[data-run]").dataset;
  const { example, a, b } = placeNow();
  replaceAddress({ example, a, b, [run]: attempt });
  dialog.querySelector(`[data-run=${run}] [aria-pressed=true]`).focus();
};

addEventListener("keydown", (event) => {
  if (!dialog.open || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "k") moveExample(-1);
  if (event.key === "j") moveExample(1);
});

drawFilters();
followAddress();
