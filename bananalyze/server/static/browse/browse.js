"use strict";

// Without a preview, the link to its full size would lead to an error of the API.
addEventListener("error", ({ target }) => {
  if (!target.matches?.(".shot img")) return;
  target.closest("a.shot")?.removeAttribute("href");
  target.remove();
}, true);

// Sending a request from the API's reference.
function requestOf(form) {
  const options = { method: form.dataset.method, headers: {} };
  const query = new URLSearchParams();
  let { path } = form.dataset;
  for (const { name, value, dataset } of form.querySelectorAll("input")) {
    if (!value) continue;
    if (dataset.place === "path") path = path.replace(`{${name}}`, encodeURIComponent(value));
    if (dataset.place === "query") query.append(name, value);
    if (dataset.place === "body") options.body = value;
    if (dataset.place === "key") options.headers.authorization = `Bearer ${value}`;
  }
  return new Request(query.size ? `${path}?${query}` : path, options);
}

async function describe(form) {
  const response = await fetch(requestOf(form));
  const type = response.headers.get("content-type");
  const body = type.includes("json") ? JSON.stringify(await response.json(), null, 2) : type;
  return `${response.status} ${response.url}\n${body}`;
}

document.addEventListener("submit", async (event) => {
  if (!event.target.matches(".operation")) return;
  event.preventDefault();
  const textContent = await describe(event.target).catch((error) => error.message);
  Object.assign(event.target.querySelector("pre"), { hidden: false, textContent });
});
