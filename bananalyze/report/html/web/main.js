// Wires the controls. After each change, the address is brought up to date.

const SCROLL_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End"];
let hasLoaded = false;

function moveEpisode(by) {
  const at = table.matching.findIndex((row) => keyOf(row) === keyOf(panel.row));
  if (table.matching[at + by]) openEpisode(table.matching[at + by], panel.tab);
}

function showOverview(html) {
  const template = el("template", {});
  // The server rendered this from the same escaping template as the saved report.
  template.innerHTML = html;
  redraw(byId("overview"), [...template.content.childNodes]);
}

function turnPage(by) {
  table.page += by;
  drawPage();
  saveAddress();
}

byId("search").oninput = (event) => changeFilter({ ...table.filter, search: event.target.value });
byId("clear").onclick = () => {
  changeFilter({});
  byId("statuses").firstChild.focus();
};
byId("previous-page").onclick = () => turnPage(-1);
byId("next-page").onclick = () => turnPage(1);
byId("previous-episode").onclick = () => moveEpisode(-1);
byId("next-episode").onclick = () => moveEpisode(1);
byId("close").onclick = closeEpisode;
byId("episode").onclose = () => byId("episode").open || (panel.details && closeEpisode());

for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  };
}

addEventListener("keydown", (event) => {
  if (!byId("episode").open || event.altKey || event.ctrlKey || event.metaKey) return;
  if (SCROLL_KEYS.includes(event.key) && !byId("episode-body").contains(event.target)) {
    byId("episode-body").focus();
  }
  if (event.key === "ArrowLeft") goToStep(panel.step - 1);
  if (event.key === "ArrowRight") goToStep(panel.step + 1);
  if (event.key === "k") moveEpisode(-1);
  if (event.key === "j") moveEpisode(1);
});

addEventListener("click", ({ target }) => {
  if (target === byId("episode")) return closeEpisode();
  const { facet, value, sort, tab } = target.closest("button")?.dataset ?? {};
  if (facet) {
    changeFilter({ [facet]: JSON.parse(value) });
    byId("statuses").firstChild.focus({ preventScroll: true });
    byId("episodes").scrollIntoView();
  } else if (sort) {
    Object.assign(table, { sort, reversed: table.sort === sort && !table.reversed });
    changeFilter(table.filter);
  } else if (tab) {
    panel.tab = tab;
    drawEpisode();
  }
});

source.follow(({ rows, overview, changed }) => {
  if (changed) {
    keepingPlace((watchedRow) => {
      if (overview) showOverview(overview);
      setRows(rows, watchedRow);
    });
  }
  if (!hasLoaded) {
    followAddress();
    hasLoaded = true;
    if (isFiltered() && !scrollY) byId("episodes").scrollIntoView();
  } else if (panel.row) {
    if (changed || panel.row.status === "running") refreshEpisode();
  } else {
    saveAddress();
  }
});
