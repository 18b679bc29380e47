// Dragging by pointer events, which a mouse, a finger and a remote-controlled browser all send.
"use strict";

const DRAG_THRESHOLD = 6;
let drag = null;

document.addEventListener("dragstart", (event) => {
  if (event.target.closest?.("[data-drag]")) event.preventDefault();
});

document.addEventListener("pointerdown", (event) => {
  const source = event.target.closest("[data-drag]");
  if (!source || event.button !== 0 || event.target.closest("button, input")) return;
  drag = { source, x: event.clientX, y: event.clientY, box: source.getBoundingClientRect() };
});

document.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
  if (!drag.ghost && Math.hypot(dx, dy) < DRAG_THRESHOLD) return;
  drag.ghost ??= lift(drag.source);
  // An event lands where its top edge is; anything else lands under the pointer.
  const byTop = drag.source.dataset.aim === "top";
  const { left, top, width, height } = drag.box;
  const frame = byTop
    ? { left: left + dx, top: top + dy, width, height }
    : { left: event.clientX + 12, top: event.clientY + 8 };
  for (const [side, pixels] of Object.entries(frame)) drag.ghost.style[side] = `${pixels}px`;
  drag.target?.classList.remove("target");
  drag.target = document
    .elementsFromPoint(event.clientX, byTop ? top + dy + 12 : event.clientY)
    .find((under) => under !== drag.source && under.dataset.drop === drag.source.dataset.drag);
  drag.target?.classList.add("target");
});

document.addEventListener("pointerup", () => {
  const { source, target, ghost } = drag ?? {};
  putDown();
  if (ghost) swallowNextClick();
  if (target) drop(source, target);
});
document.addEventListener("pointercancel", putDown);
document.addEventListener("keydown", (event) => event.key === "Escape" && putDown());

function lift(source) {
  const ghost = document.createElement("div");
  ghost.className = "ghost";
  ghost.textContent = source.dataset.dragName;
  getSelection().removeAllRanges();
  source.classList.add("lifted");
  document.body.classList.add("dragging");
  return document.body.appendChild(ghost);
}

function putDown() {
  drag?.ghost?.remove();
  drag?.source.classList.remove("lifted");
  drag?.target?.classList.remove("target");
  document.body.classList.remove("dragging");
  drag = null;
}

function swallowNextClick() {
  const swallow = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", swallow, true);
  setTimeout(() => removeEventListener("click", swallow, true));
}

function drop(source, target) {
  const form = document.getElementById("drop").cloneNode(true);
  form.setAttribute("action", `${form.getAttribute("action")}/${target.dataset.action}`);
  const fields = { ...JSON.parse(target.dataset.fields), id: source.dataset.id };
  for (const [name, value] of Object.entries(fields)) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  const send = () => document.body.appendChild(form).requestSubmit();
  if (asksFirst(target, [source])) ask(target.dataset.confirm, target.dataset.confirmAnswer, send);
  else send();
}
