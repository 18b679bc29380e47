// Where the data comes from: blocks in this file, or the dashboard's server.

const POLL_MS = 1000;
const SEE_ALL = "`bananalyze view RUN --serve` shows everything.";

function fileSource() {
  const block = (id) => JSON.parse(byId(id).textContent);
  const rows = block("rows");
  const pictures = new Map(block("pictures"));
  rows.forEach((row, number) => (row.number = number));
  return {
    follow: (update) => update({ rows, changed: true }),
    details: async (row) => block(`episode-${row.number}`),
    picture: (place) => (pictures.has(place) ? block(`picture-${pictures.get(place)}`) : null),
  };
}

function serverSource() {
  let rows = [];
  let generation = "";
  let version = "";

  async function ask(path, query) {
    const response = await fetch(`${path}?${new URLSearchParams(query)}`);
    const body = await response.json();
    if (!response.ok) throw new Error(body.detail);
    return body;
  }

  async function follow(update) {
    const pulse = byId("pulse");
    try {
      const state = await ask("api/state", { generation, version, since: rows.length });
      const changed = state.version !== version;
      rows = state.generation === generation ? rows.concat(state.rows) : state.rows;
      ({ generation, version } = state);
      update({ rows: rows.concat(state.open), overview: state.overview, changed });
      pulse.textContent = state.running ? "Live" : "The run has ended";
      pulse.className = state.running ? "live" : "";
    } catch (error) {
      pulse.textContent = error instanceof TypeError ? "The server has stopped" : error.message;
      pulse.className = "";
    }
    setTimeout(follow, POLL_MS, update);
  }

  return {
    follow,
    details: (row) => ask("api/episode", { id: row.id, attempt: row.attempt }),
    picture: (place) => `api/picture?${new URLSearchParams({ place })}`,
  };
}

const source = byId("pulse") ? serverSource() : fileSource();

function screenshot(place, description) {
  const address = source.picture(place);
  if (!address) return remark(`This screenshot is not in this file. ${SEE_ALL}`);
  return el("img", { src: address, alt: description });
}
