// Turns keys and clicks into commands, which run one after the other.

import { get } from "./api.js";
import { byId, say } from "./dom.js";
import * as editing from "./editing.js";
import * as picture from "./picture.js";
import * as queue from "./queue.js";
import { focus, focused, open, remember, state, statuses } from "./review.js";
import { isInDoubt } from "./status.js";

const { editor } = editing, filter = byId("filter"), text = byId("editor-text");

const MOVES = {
  j: () => focus(state.at + 1),
  k: () => focus(state.at - 1),
  J: () => stepRow(1),
  K: () => stepRow(-1),
  f: nextDoubt,
  o: () => focus(state.at, state.spot + 1),
  n: () => stepExample(1),
  p: () => stepExample(-1),
  z: () => (picture.toggleSize(), focus(state.at, state.spot)),
  "/": () => filter.select(),
  "?": () => byId("help").showModal(),
};
const EDITS = {
  a: editing.accept,
  m: editing.reopen,
  e: editing.editValue,
  E: editing.editAnswer,
  0: () => editing.change("correct", "Set to null.", { type: "json", text: "null" }),
  g: () => editing.toggle("toggle_field"),
  G: () => editing.toggle("toggle_value"),
  d: () => editing.change("delete_row", "Deleted the row."),
  i: () => editing.change("insert_row", "Inserted an empty row."),
  u: editing.undo,
};
const SAME_AS = { ArrowDown: "j", ArrowUp: "k", ArrowRight: "n", ArrowLeft: "p", Enter: "e" };

let commands = Promise.resolve(), waiting = 0, failures = 0;

// Keys that wait behind a refused edit are dropped, so that it is not followed by an accept.
function run(command) {
  const failuresBefore = failures;
  waiting++;
  commands = commands
    .then(() => failures === failuresBefore && command())
    .catch((error) => {
      failures++;
      say(error.message, true);
    })
    .finally(() => waiting--);
}

// A key that waited for a slow write may find the editor open, and is then part of the text.
function press(key) {
  if (!editor.hidden) {
    if (key === "Enter") return editing.save();
    if (key === "Escape") return editing.closeEditor();
    return key.length === 1 && text.setRangeText(key, text.selectionStart, text.selectionEnd, "end");
  }
  key = SAME_AS[key] ?? key;
  if (!state.example) return key === "/" && filter.select();
  if (key in EDITS && byId("read-only")) return say("The dataset is read-only.", true);
  return (MOVES[key] ?? EDITS[key])?.();
}

function stepRow(step) {
  const { values } = state.example, { row, label } = focused() ?? {};
  let at = state.at;
  while (values[at] && values[at].row === row) at += step;
  const start = at;
  while (values[at] && values[at].row === values[start].row && values[at].label !== label) at += step;
  focus(values[at]?.label === label ? at : start);
}

function nextDoubt() {
  const doubts = statuses().flatMap((status, at) => (isInDoubt(status) ? [at] : []));
  if (doubts.length) focus(doubts.find((at) => at > state.at) ?? doubts[0]);
  else say(state.view ? "No value is in doubt." : "The snapshot is still being replayed.");
}

function stepExample(step) {
  const id = queue.beside(state.example.id, step);
  say(id ? "" : `This is the ${step > 0 ? "last" : "first"} example.`);
  return id && open(id);
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("help").open) return;
  if (target === filter) {
    if (key === "Enter" || key === "Escape") byId("values").focus();
    if (key === "Enter" && queue.first()) run(() => open(queue.first()));
    return;
  }
  const isControl = key === "Enter" && target.matches("button, a, summary, select, option");
  const isCommand = editor.hidden
    ? (SAME_AS[key] ?? key) in MOVES || (SAME_AS[key] ?? key) in EDITS
    : key === "Escape" || (key === "Enter" && !event.shiftKey);
  if (isControl || !(isCommand || (waiting && (key.length === 1 || key === "Escape")))) return;
  event.preventDefault();
  // A key that is held down must not accept examples that nobody has seen.
  if (!event.repeat || (!waiting && key !== "Enter" && !(key in EDITS))) run(() => press(key));
});

function onClick(id, attribute, command) {
  byId(id).addEventListener("click", ({ target }) => {
    const chosen = target.closest(`[${attribute}]`);
    if (!chosen) return;
    chosen.blur();
    run(() => (editing.closeEditor(), command(chosen.getAttribute(attribute))));
  });
}

onClick("queue", "data-id", open);
onClick("keys", "data-key", press);
onClick("values", "data-at", (at) => focus(Number(at)));
onClick("findings", "data-key", (key) => focus(state.example.values.findIndex((value) => value.key === key)));
byId("values").addEventListener("dblclick", () => run(() => press("e")));
editor.addEventListener("submit", (event) => {
  event.preventDefault();
  run(() => editor.hidden || editing.save());
});
filter.addEventListener("input", () => {
  queue.draw(state.example);
  remember();
});

run(async () => {
  const place = new URLSearchParams(location.search);
  filter.value = place.get("filter") ?? "";
  queue.load(await get("queue"));
  queue.draw();
  const id = queue.has(place.get("id")) ? place.get("id") : queue.first();
  if (id) await open(id, place.get("value"));
  else say("There is no example to review.");
});
