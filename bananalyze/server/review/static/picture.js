// Draws the snapshot: its picture, the highlights, and its words as clear text that can be selected.

import { byId, element, fill, shape } from "./dom.js";

const pane = byId("picture");
let drawn, svg, marks, focus, isFullSize = false;

const rectangle = ([x, y, width, height]) =>
  shape("rect", { x: x - 2, y: y - 1, width: width + 4, height: height + 2, rx: 3 });

export function drawNote(text, url) {
  drawn = svg = undefined;
  byId("page-url").textContent = url;
  fill("picture", element("p", {}, text));
}

export function draw(view) {
  if (drawn?.tiles[0] !== view.tiles[0]) drawPage(view);
  if (drawn !== view)
    marks.replaceChildren(shape("g", {}, Object.values(view.places).flatMap(({ spots }) => (spots[0] ?? []).map(rectangle))));
  drawn = view;
}

function drawPage({ url, width, height, tiles, tile_height: step, lines, is_cut: isCut }) {
  const images = tiles.map((href, at) =>
    shape("image", { href, y: at * step, width, height: Math.min(step, height - at * step) }));
  const words = lines.map(([x, y, length, size, text]) => shape("text", {
    x, y: y + size * 0.8, "font-size": size * 0.85, textLength: length, lengthAdjust: "spacingAndGlyphs",
  }, text));
  [marks, focus] = [shape("g", { class: "marks" }), shape("g", { class: "focus" })];
  svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, width, height, class: isFullSize ? "full-size" : null },
    images, marks, focus, words);
  byId("page-url").textContent = url;
  fill("picture", svg, isCut && element("p", {}, "The page goes on below, but the picture ends here."));
  pane.scrollTo(0, 0);
}

export function highlight(boxes = []) {
  if (!svg) return;
  focus.replaceChildren(...boxes.map(rectangle));
  if (!boxes.length) return;
  const box = focus.firstChild.getBoundingClientRect(), frame = pane.getBoundingClientRect();
  // The picture stays still while the next value is well in view.
  if (box.top < frame.top + 20 || box.bottom > frame.bottom - frame.height / 5)
    pane.scrollBy(0, box.top - frame.top - frame.height / 4);
  if (box.left < frame.left || box.right > frame.right) pane.scrollBy(box.left - frame.left - 40, 0);
}

export function toggleSize() {
  isFullSize = !isFullSize;
  svg?.classList.toggle("full-size", isFullSize);
}

// The selected words of the snapshot. Each line is an element, so the lines need spaces between.
export function takeSelection() {
  const selection = getSelection();
  if (!selection.rangeCount || !pane.contains(selection.anchorNode)) return "";
  const part = selection.getRangeAt(0).cloneContents(), lines = [...part.querySelectorAll("text")];
  selection.removeAllRanges();
  return (lines.length ? lines : [part]).map((line) => line.textContent).join(" ").trim();
}
