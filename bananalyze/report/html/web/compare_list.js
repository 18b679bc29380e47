// The list of a comparison's examples, with the worst changes first.

const PAGE_SIZE = 100;
const KINDS = {
  regressed: ["Regressed", "failed"],
  scored_lower: ["Scored lower", "failed"],
  fixed: ["Fixed", "passed"],
  scored_higher: ["Scored higher", "passed"],
  same: ["Unchanged", "info"],
  unpaired: ["Not compared", "caution"],
};

const block = (id) => JSON.parse(byId(id).textContent);
const { names, rows } = block("data");
const rankOf = (row) => Object.keys(KINDS).indexOf(row.kinds[0]);
const isChanged = (row) => !["same", "unpaired"].includes(row.kinds[0]);
const swing = (row) => (isChanged(row) ? Math.abs(row.sides[1].score - row.sides[0].score) : 0);
rows.sort((x, y) => rankOf(x) - rankOf(y) || swing(y) - swing(x));

const FILTERS = new Map([
  ["changed", { title: "Changed", rows: rows.filter(isChanged) }],
  ...Object.entries(KINDS).map(([kind, [title]]) => [
    kind,
    { title, rows: rows.filter((row) => row.kinds.includes(kind)) },
  ]),
  ["all", { title: "All", rows }],
]);
const FIRST_FILTER = rows.some(isChanged) ? "changed" : "all";
const list = { show: null, search: null, matching: [], page: 0 };

/** Does nothing if the filter is the same, so that the list keeps its page and its focus. */
function filterList(show, search) {
  if (show === list.show && search === list.search) return;
  const words = search.trim().toLowerCase();
  const textOf = (row) => [row.id, ...row.sides.map((side) => side?.reason)].join("\n").toLowerCase();
  const matching = FILTERS.get(show).rows.filter((row) => !words || textOf(row).includes(words));
  Object.assign(list, { show, search, matching });
  for (const button of byId("kinds").children) {
    button.setAttribute("aria-pressed", button.dataset.show === show);
  }
  if (byId("search").value !== search) byId("search").value = search;
  drawPage(0);
}

function drawFilters() {
  for (const [show, filter] of FILTERS) {
    if (!filter.rows.length) continue;
    const total = el("small", {}, count(filter.rows.length));
    byId("kinds").append(el("button", { "data-show": show }, filter.title, total));
  }
}

function drawPage(page) {
  const [start, total] = [page * PAGE_SIZE, list.matching.length];
  const shown = list.matching.slice(start, start + PAGE_SIZE);
  list.page = page;
  byId("list").tBodies[0].replaceChildren(...shown.map(listRow));
  byId("shown").textContent = total
    ? `${count(start + 1)} to ${count(start + shown.length)} of ${count(total)}`
    : "No example matches.";
  byId("previous-page").disabled = page === 0;
  byId("next-page").disabled = start + PAGE_SIZE >= total;
}

/** Turns to the page that holds an example, and puts the keyboard on it. */
function focusRow(row) {
  const at = list.matching.indexOf(row);
  if (at < 0) return;
  if (Math.floor(at / PAGE_SIZE) !== list.page) drawPage(Math.floor(at / PAGE_SIZE));
  byId("list").querySelectorAll("a")[at % PAGE_SIZE].focus();
}

function listRow(row) {
  return el(
    "tr",
    { "data-id": row.id },
    el("td", {}, el("a", { href: addressOf({ example: row.id }) }, row.id)),
    el("td", {}, changePills(row)),
    row.sides.map((side, at) => el("td", { "data-label": names[at] }, outcomeOf(side))),
  );
}

function changePills(row) {
  const edited = row.edited ? [pill("Example edited", "caution")] : [];
  return [...row.kinds.map((kind) => pill(...KINDS[kind])), ...edited];
}

function outcomeOf(side) {
  if (!side) return el("span", { class: "soft" }, "Not in this run");
  const { status, passed, graded, score, ms, cost, reason } = side;
  const verdict = graded > 1 ? `${passed} of ${graded} passed` : status;
  return [
    pill(verdict, status === "flaky" ? "caution" : status),
    [scoreText(score), seconds(ms), cost].filter(Boolean).join(" · "),
    reason && el("p", { class: "why", title: reason }, reason),
  ];
}

/** The address of the present filter, with these changes. */
function addressOf(changes) {
  const place = { show: list.show, search: list.search, ...changes };
  if (place.show === FIRST_FILTER) delete place.show;
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
}
