// The table of episodes. Only one page of it is ever in the document, whatever the run's size.

const PAGE_ROWS = 50;
const STATUSES = ["running", "error", "failed", "timeout", "unfinished", "skipped", "passed"];
const FACETS = { intent: "Intent", category: "Category", tags: "Tag", fields: "Wrong field", flags: "Note" };
const table = { rows: [], matching: [], filter: {}, sort: "status", reversed: false, page: 0, repeats: false };

const keyOf = (row) => `${row.id.toWellFormed()}/${row.attempt}`;
const rowWith = (key) => table.rows.find((row) => keyOf(row) === key);
const isFiltered = () => Object.values(table.filter).some(Boolean);
const sortButtons = () => [...document.querySelectorAll("[data-sort]")];
const nameOf = (row) => (table.repeats ? `${row.id} #${row.attempt}` : row.id);
const valuesOf = (row, facet) => [row[facet]].flat();
const order = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

/** The page follows the row with the key `watched`, if new rows push it to another page. */
function setRows(rows, watched) {
  table.rows = rows;
  table.repeats = rows.some((row) => row.attempt > 1);
  markFlaky(rows);
  drawFacets();
  refilter(watched);
}

function markFlaky(rows) {
  const idsWith = (...statuses) =>
    new Set(rows.filter((row) => statuses.includes(row.status)).map((row) => row.id));
  const [passed, failed] = [idsWith("passed"), idsWith("failed", "timeout")];
  for (const { id, flags } of rows) {
    if (passed.has(id) && failed.has(id) && !flags.includes("flaky")) flags.push("flaky");
  }
}

function setFilter(filter, page = 0) {
  Object.assign(table, { filter, page });
  byId("search").value = filter.search ?? "";
  drawFacets();
  refilter();
}

function changeFilter(filter) {
  setFilter(filter);
  saveAddress();
}

function refilter(watched) {
  const { status, search = "", ...facets } = table.filter;
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = Object.entries(facets).filter(([, value]) => value);
  const candidates = table.rows.filter((row) => {
    row.text ??= [row.id, row.site, row.category, row.reason, ...row.tags].join(" ").toLowerCase();
    return (
      chosen.every(([facet, value]) => valuesOf(row, facet).includes(value)) &&
      words.every((word) => row.text.includes(word))
    );
  });
  const rank = (row) => (table.sort === "status" ? STATUSES.indexOf(row.status) : row[table.sort] ?? -1);
  const direction = table.reversed ? -1 : 1;
  table.matching = candidates
    .filter((row) => !status || row.status === status)
    .sort((a, b) => direction * order(rank(a), rank(b)) || order(a.id, b.id) || a.attempt - b.attempt);
  byId("clear").hidden = !isFiltered();
  drawStatuses(candidates);
  drawPage(watched);
}

function drawStatuses(candidates) {
  const present = STATUSES.filter(
    (status) => status === table.filter.status || table.rows.some((row) => row.status === status),
  );
  const buttons = ["", ...present].map((status) => {
    const number = candidates.filter((row) => !status || row.status === status).length;
    const attributes = {
      "data-status": status,
      "data-key": status,
      "aria-pressed": String((table.filter.status ?? "") === status),
      onclick: () => changeFilter({ ...table.filter, status }),
    };
    return el("button", attributes, status || "all", el("small", {}, count(number)));
  });
  redraw(byId("statuses"), buttons);
}

function drawFacets() {
  for (const [facet, label] of Object.entries(FACETS)) {
    let select = byId(`facet-${facet}`);
    if (!select) {
      select = el("select", { id: `facet-${facet}`, name: facet, "aria-label": label });
      select.onchange = () => changeFilter({ ...table.filter, [facet]: select.value });
      byId("facets").append(select);
    }
    const chosen = table.filter[facet] || [];
    const values = [...new Set(table.rows.flatMap((row) => row[facet]).concat(chosen))].sort();
    const option = (value, text) => el("option", { value, "data-key": value }, text);
    select.hidden = !values.length;
    redraw(select, [option("", label), ...values.map((value) => option(value, value))]);
    // Setting it again would move the highlight in a list that is open.
    if (select.value !== (table.filter[facet] ?? "")) select.value = table.filter[facet] ?? "";
  }
}

function drawPage(watched) {
  const total = table.matching.length;
  const at = watched ? table.matching.findIndex((row) => keyOf(row) === watched) : -1;
  if (at >= 0) table.page = Math.floor(at / PAGE_ROWS);
  table.page = Math.max(0, Math.min(table.page, Math.ceil(total / PAGE_ROWS) - 1));
  const first = table.page * PAGE_ROWS;
  const rows = table.matching.slice(first, first + PAGE_ROWS);
  redraw(byId("table").tBodies[0], rows.map(tableRow));
  byId("shown").textContent = total
    ? `${count(first + 1)} to ${count(first + rows.length)} of ${count(total)}`
    : "No episode matches.";
  byId("previous-page").disabled = first === 0;
  byId("next-page").disabled = first + PAGE_ROWS >= total;
  for (const button of sortButtons()) {
    const direction = table.reversed ? "descending" : "ascending";
    button.parentNode.ariaSort = button.dataset.sort === table.sort ? direction : null;
  }
}

function focusRow(row) {
  drawPage(keyOf(row));
  const rows = [...byId("table").tBodies[0].rows];
  rows.find((line) => line.dataset.key === keyOf(row))?.querySelector("a").focus();
}

function tableRow(row) {
  function onclick(event) {
    // With these keys the link opens in another tab or window.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (row.status === "running") openEpisode(row, "steps", Infinity);
    else openEpisode(row, "result");
  }
  return el(
    "tr",
    { "data-key": keyOf(row), onclick },
    el("td", {}, el("a", { href: addressOf(keyOf(row)) }, nameOf(row))),
    el("td", {}, pill(row.status)),
    el("td", { class: "number" }, scoreText(row.score)),
    el("td", {}, row.intent),
    el("td", { title: row.category }, row.category),
    el("td", { class: "soft", title: row.reason }, el("p", {}, row.flags.map(flagPill), isolated(row.reason))),
    el("td", { class: "number soft" }, seconds(row.ms)),
  );
}
