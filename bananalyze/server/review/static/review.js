// The example that is open and the value in focus, and the drawing of both as answers arrive.

import * as answer from "./answer.js";
import { get, keepOnly, slowly } from "./api.js";
import { byId } from "./dom.js";
import * as picture from "./picture.js";
import * as queue from "./queue.js";
import { statusOf } from "./status.js";

// `pages` holds the views of the snapshot's other pages, by URL.
export const state = { example: undefined, at: 0, spot: 0, view: undefined, findings: undefined, pages: new Map() };

export const focused = () => state.example?.values[state.at];
export const statuses = () => state.example.values.map((value) => statusOf(value, placeOf(value), state));

function placeOf(value) {
  const place = state.view?.places?.[value.key];
  const there = place?.how === "page" && state.pages.get(place.url)?.places?.[value.key];
  if (!there) return place;
  return there.how === "shown" ? { ...place, spots: there.spots } : { ...there, is_alone: place.is_alone };
}

export async function open(id, key) {
  show(await get("example", { id }), key);
}

// Focuses the value with this key, or else keeps the position in the same example.
export function show(example, key) {
  const isSame = example.id === state.example?.id;
  const named = example.values.findIndex((value) => value.key === key);
  const at = named >= 0 ? named : isSame ? Math.max(0, Math.min(state.at, example.values.length - 1)) : 0;
  Object.assign(state, { example, at, spot: 0, view: undefined, findings: undefined, pages: new Map() });
  queue.draw(example);
  answer.drawExample(example);
  if (!isSame) picture.drawNote("Replaying…", example.url);
  redraw();
  load(example);
}

async function load(example) {
  const isOpen = () => state.example === example;
  const ahead = queue.upcoming(example.id).slice(0, 2);
  keepOnly(({ id, version, page }) => (id === example.id ? version === example.version : ahead.includes(id) && !page));
  for (const name of ["view", "findings"]) {
    const arrived = await slowly(name, example);
    if (!isOpen()) return;
    state[name] = arrived;
    redraw();
    if (name === "view") lookAhead(ahead, isOpen);
  }
}

async function lookAhead(ids, isOpen) {
  for (const id of ids) {
    const next = await get("example", { id }).catch(() => null);
    if (!next || !isOpen()) return;
    const view = await slowly("view", next);
    for (const tile of view.tiles ?? []) new Image().src = tile;
    if (isOpen() && id === ids[0]) slowly("findings", state.example).then(() => isOpen() && slowly("findings", next));
  }
}

function redraw() {
  answer.drawStatuses(state, statuses());
  focus(state.at, state.spot);
}

export function focus(at, spot = 0) {
  if (state.example.values[at]) Object.assign(state, { at, spot });
  const value = focused(), place = value && placeOf(value);
  answer.drawFocus(state.at, value && statusOf(value, place, state));
  remember();
  if (!state.view) return picture.highlight();
  const url = value && pageOf(value), view = url ? state.pages.get(url) : state.view;
  if (!view) picture.drawNote("Replaying…", url);
  else if (view.error) picture.drawNote(view.error, url ?? state.example.url);
  else {
    picture.draw(view);
    picture.highlight(place?.spots[state.spot % place.spots.length]);
  }
  loadPages();
}

function pageOf(value) {
  const place = state.view.places?.[value.key];
  return place?.how === "page" ? place.url : undefined;
}

// Asks for the page of the value in focus, and for the next one that will be needed.
async function loadPages() {
  const { example, pages } = state;
  const urls = [...new Set(example.values.slice(state.at).map(pageOf).filter(Boolean))].slice(0, 2);
  keepOnly(({ page }) => !page || urls.includes(page));
  for (const url of urls.filter((one) => !pages.has(one))) {
    const view = await slowly("view", example, url);
    if (state.pages !== pages || view.isDropped) return;
    if (pages.has(url)) continue;
    pages.set(url, view);
    redraw();
  }
}

// The address keeps the place for a reload. Browsers limit how often it may change.
let remembering;
export function remember() {
  const place = { id: state.example?.id, value: focused()?.key, filter: byId("filter").value };
  const query = new URLSearchParams(Object.entries(place).filter(([, text]) => text));
  const write = () => history.replaceState(null, "", `?${query}`);
  clearTimeout(remembering);
  if (new URLSearchParams(location.search).get("id") === place.id) remembering = setTimeout(write, 150);
  else write();
}
