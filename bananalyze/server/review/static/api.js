// Requests to the server. Slow answers are asked for ahead, and dropped once they are not wanted.

const headers = {
  "X-Review-Token": document.querySelector("meta[name=review-token]").content,
  "Content-Type": "application/json",
};
const kept = new Map();

async function send(path, options) {
  const response = await fetch(`/review/api/${path}`, { headers, ...options }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error.message), { code: body.error.code });
  return body;
}

export const get = (path, query = {}, signal) => send(`${path}?${new URLSearchParams(query)}`, { signal });

export const post = (path, body) => send(path, { method: "POST", body: JSON.stringify(body) });

// Resolves to the answer, or to {error}.
export function slowly(path, { id, version }, page) {
  const key = JSON.stringify([path, id, version, page]);
  if (!kept.has(key)) {
    const stopper = new AbortController();
    const answer = get(path, page ? { id, page } : { id }, stopper.signal)
      .catch((error) => ({ error: error.message, isDropped: stopper.signal.aborted }));
    kept.set(key, { id, version, page, stopper, answer });
  }
  return kept.get(key).answer;
}

export function keepOnly(isWanted) {
  for (const [key, request] of kept)
    if (!isWanted(request)) {
      request.stopper.abort();
      kept.delete(key);
    }
}
