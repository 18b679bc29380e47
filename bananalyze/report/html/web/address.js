// Keeps the filter, the order, the page, the episode and the step in the address, so that a link or
// a reload shows the same. Only opening an episode adds to the history, and closing it goes back.

const FILTERS = ["status", "search", ...Object.keys(FACETS)];
let isGoingBack = false;

const parameters = () => new URLSearchParams(location.hash.slice(1));
const encoded = (value) => encodeURIComponent(String(value).toWellFormed()).replaceAll("%2F", "/");

function addressOf(episode, step) {
  const isSorted = table.sort !== "status" || table.reversed;
  const values = {
    ...table.filter,
    sort: isSorted && `${table.reversed ? "-" : ""}${table.sort}`,
    page: table.page && table.page + 1,
    episode,
    step,
  };
  const given = Object.entries(values).filter(([, value]) => value);
  const hash = given.map(([name, value]) => `${name}=${encoded(value)}`).join("&");
  return location.href.split("#")[0] + (hash && `#${hash}`);
}

function saveAddress() {
  if (isGoingBack) return;
  const { row, tab, step } = panel;
  const address = addressOf(row && keyOf(row), row && tab === "steps" && step + 1);
  if (row && !parameters().has("episode")) {
    history.pushState({ added: true }, "", address);
  } else if (!row && history.state?.added) {
    isGoingBack = true;
    history.back();
  } else if (address !== location.href || !history.state) {
    history.replaceState(history.state ?? {}, "", address);
  }
}

async function followAddress() {
  const given = parameters();
  const position = (name) => Math.max(Number.parseInt(given.get(name)) || 1, 1) - 1;
  const [, minus, sort] = (given.get("sort") ?? "").match(/^(-?)(.*)$/s);
  const isKnown = sortButtons().some((button) => button.dataset.sort === sort);
  const tableBefore = addressOf();
  Object.assign(table, { sort: isKnown ? sort : "status", reversed: isKnown && Boolean(minus) });
  const filter = FILTERS.filter((name) => given.has(name)).map((name) => [name, given.get(name)]);
  setFilter(Object.fromEntries(filter), position("page"));

  const row = rowWith(given.get("episode"));
  // An entry with no state is a link that was followed from this very page.
  if (row && !panel.row && history.state === null && hasLoaded && addressOf() === tableBefore) {
    history.replaceState({ added: true }, "");
  }
  if (row) await openEpisode(row, given.has("step") ? "steps" : "result", position("step"));
  else closeEpisode();
}

addEventListener("popstate", () => {
  const wasGoingBack = isGoingBack;
  isGoingBack = false;
  if (wasGoingBack) saveAddress();
  else if (hasLoaded) followAddress();
});
