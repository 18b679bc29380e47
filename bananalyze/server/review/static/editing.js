// The changes that keys make. Each is written at once, and can be undone.

import { post } from "./api.js";
import { byId, say } from "./dom.js";
import * as picture from "./picture.js";
import * as queue from "./queue.js";
import { focused, open, show, state } from "./review.js";

export const editor = byId("editor");
const text = byId("editor-text"), type = byId("editor-type");
const changes = JSON.parse(sessionStorage.getItem("changes") ?? "[]");
let editing;

const keepChanges = () => sessionStorage.setItem("changes", JSON.stringify(changes.slice(-1000)));

async function write(action, done, { check, option, path, key } = {}, more = {}) {
  const { id, version } = state.example;
  try {
    const written = await post("edit", { id, version, action, check, option, path, ...more });
    changes.push({ change: written.change, key, done });
    keepChanges();
    say(done);
    return written.example;
  } catch (error) {
    if (error.code === "CONFLICT") await open(id, key);
    throw error;
  }
}

export async function accept() {
  const { id, is_unreviewed: wasUnreviewed } = state.example;
  const example = wasUnreviewed ? await write("accept", `Accepted ${id}.`) : state.example;
  queue.draw(example);
  const isLast = wasUnreviewed && queue.isDone(), next = !isLast && queue.upcoming(id)[0];
  if (next) return open(next);
  show(example);
  say(isLast ? "Every example in the queue is reviewed." : "This is the last example.");
}

export async function reopen() {
  if (!state.example.is_unreviewed) show(await write("reopen", "Marked as unreviewed."));
}

export async function change(action, done, more) {
  if (focused()) show(await write(action, done, focused(), more));
}

export const toggle = (action) =>
  change(action, focused()?.is_graded ? "Marked as not graded." : "Marked as graded.");

export async function undo() {
  const last = changes.at(-1);
  if (!last) return say("There is nothing to undo.");
  try {
    show((await post("undo", { change: last.change })).example, last.key);
    say(`Undone: ${last.done}`);
    changes.pop();
  } catch (error) {
    if (["CONFLICT", "NOT_FOUND"].includes(error.code)) changes.pop();
    throw error;
  } finally {
    keepChanges();
  }
}

export function editValue() {
  const value = focused();
  if (!value) return editAnswer();
  const isNull = !value.is_text && value.text === "null";
  openEditor(value, `Correct ${value.label || "the value"}`, isNull ? "" : value.text, picture.takeSelection());
}

export function editAnswer() {
  const { check, option } = focused() ?? { check: 0, option: 0 };
  const answer = state.example.checks[check]?.answers[option];
  if (answer === undefined) return say("This example has no check that could hold an answer.", true);
  openEditor({ check, option, path: [], type: "json" }, "Correct the whole answer",
    answer === "null" ? state.example.blank : answer);
}

function openEditor(place, label, old, selected) {
  text.value = old;
  editing = { place, old: text.value };
  text.value = selected || old;
  type.value = place.type;
  byId("editor-label").textContent = label;
  byId("editor-error").textContent = "";
  editor.hidden = false;
  text.focus();
  text.select();
}

export function closeEditor() {
  editor.hidden = true;
  byId("values").focus();
}

export async function save() {
  const { place, old } = editing;
  if (text.value === old && type.value === place.type) return closeEditor();
  try {
    show(await write("correct", "Corrected.", place, { text: text.value, type: type.value }), place.key);
    closeEditor();
  } catch (error) {
    // After a conflict, the path may lead to another row than the one that was meant.
    if (error.code !== "CONFLICT") return void (byId("editor-error").textContent = error.message);
    closeEditor();
    throw new Error(`${error.message} You had typed: ${text.value.slice(0, 200)}`);
  }
}
