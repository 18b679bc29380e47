// The scripts of this folder are joined into one module, in the order that pages.py lists.

const byId = (id) => document.getElementById(id);
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const OVERRIDES = /[\u202d\u202e]/g;
const MAX_BREAKS = 2000;
const count = (number) => number.toLocaleString("en");

/** Strings among the children become text nodes, so data can never turn into markup. */
function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child) node.append(typeof child === "string" ? spelledOut(child) : child);
  }
  return node;
}

/** An override would show the text after it backwards, and so hide what an answer holds. */
const spelledOut = (text) => text.replace(OVERRIDES, (sign) => `\\u${sign.charCodeAt(0).toString(16)}`);

const pill = (text, tone = text) => el("span", { class: `pill ${tone}` }, text);
const section = (title, ...children) => el("section", {}, el("h3", {}, title), ...children);
const remark = (text) => el("p", { class: "empty" }, text);
const prose = (text) => el("p", { class: "prose" }, isolated(text));
const textBlock = (text, tone) => el("pre", { class: tone, tabindex: 0 }, isolated(text));
const seconds = (ms) => (ms == null ? "" : `${(ms / 1000).toFixed(1)} s`);

/** Lets each quoted text run in its own direction, while the JSON around it stays. */
function isolated(whole) {
  if (!RIGHT_TO_LEFT.test(whole)) return breakable(whole);
  const parts = whole.split(/("(?:[^"\\\n]|\\.)*")/);
  const isOwn = (text, at) => at % 2 && RIGHT_TO_LEFT.test(text);
  return parts.flatMap((text, at) => (isOwn(text, at) ? el("bdi", {}, text) : breakable(text)));
}

/** Lets a long address wrap after a slash, and not in the middle of a word. */
function breakable(text) {
  const parts = text.split(/(?<=\w[/&_])(?=\w)/);
  if (parts.length > MAX_BREAKS) return [text];
  return parts.flatMap((part, at) => (at ? [el("wbr", {}), part] : part));
}

/** Only a perfect score reads as 1. */
function scoreText(score) {
  if (score == null) return "";
  return (score > 0 && score < 1 ? Math.min(Math.max(score, 0.001), 0.999) : score).toFixed(3);
}

function leftOut(total, shown, noun) {
  if (total <= shown) return null;
  return remark(`${count(shown)} of ${count(total)} ${noun} are shown.`);
}

function grid(kind, header, rows) {
  const head = el("tr", {}, header.map((title) => el("th", {}, title)));
  const cell = (content, column) => el("td", { "data-label": header[column] }, content);
  const body = rows.map((cells) => el("tr", {}, cells.map(cell)));
  return el("table", { class: `grid ${kind}` }, el("thead", {}, head), el("tbody", {}, body));
}
