// The list of examples. Its order is fixed when the page loads, so accepting one moves nothing.

import { byId, element, fill } from "./dom.js";

let all = [], shown = [];

export function load(examples) {
  all = examples.toSorted((one, other) => other.is_unreviewed - one.is_unreviewed);
}

export const has = (id) => all.some((one) => one.id === id);
export const first = () => shown[0]?.id;
export const beside = (id, step) => shown[shown.findIndex((one) => one.id === id) + step]?.id;

// The examples that accepting leads to, in order: the unreviewed ones, or else simply the next.
export function upcoming(id) {
  const at = shown.findIndex((one) => one.id === id);
  const later = shown.slice(at + 1), earlier = shown.slice(0, Math.max(at, 0));
  const waiting = [...later, ...earlier].filter((one) => one.is_unreviewed);
  return (waiting.length ? waiting : later).map((one) => one.id);
}

export const isDone = () => !shown.some((one) => one.is_unreviewed);

export function draw(current) {
  const entry = all.find((one) => one.id === current?.id);
  if (entry) entry.is_unreviewed = current.is_unreviewed;
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  shown = all.filter((one) => {
    const text = [one.id, one.url, one.type, one.goal, one.category, ...one.tags].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const done = shown.filter((one) => !one.is_unreviewed).length;
  Object.assign(byId("progress"), { max: shown.length || 1, value: done });
  byId("count").textContent = `${done} of ${shown.length} reviewed`;
  fill("queue", shown.map((one) => element("li", {
    "data-id": one.id,
    title: one.id,
    class: one.is_unreviewed ? "unreviewed" : null,
    "aria-current": one === entry ? "true" : null,
  }, one.id)));
  byId("queue").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}
