(async () => {
  const words = {{ whole.words|tojson }};
  const PER_SCREEN = {{ pick("results per screen", 6, 7, 8) }};
  const LOADS_MORE = {{ pick("results load more", true, false, false)|tojson }};
  const [form, status, cards, pager] = ["finder", "found", "cards", "pager"].map((id) => document.getElementById(id));
  const asked = new URLSearchParams(location.search);

  for (const control of form.querySelectorAll("[name]")) {
    const values = asked.getAll(control.name).filter(Boolean);
    if (control.type === "checkbox") control.checked = values.includes(control.value);
    else if (control.options) control.value = [...control.options].find((option) => values.includes(option.value))?.value ?? "";
    else control.value = values[0] ?? "";
  }

  const items = await (await fetch("/search-index.json")).json();
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  const terms = fold(asked.get("q") ?? "").split(/\s+/).filter(Boolean);
  const ticked = Object.groupBy(asked.getAll("with").filter(Boolean), (value) => value.split(":")[0]);
  const bound = (name, item) => typeof item.amount === "number" ? Number(asked.get(name)) : asked.get(name);
  const found = items.filter((item) => {
    const text = fold([item.title, item.section, ...Object.values(item.facets), ...item.facts.map((fact) => fact[1])].join(" "));
    return terms.every((term) => text.includes(term))
      && (!asked.get("in") || item.section === asked.get("in"))
      && Object.entries(ticked).every(([facet, values]) => values.includes(`${facet}:${item.facets[facet]}`))
      && (!asked.get("low") || (item.amount !== null && item.amount >= bound("low", item)))
      && (!asked.get("high") || (item.amount !== null && item.amount <= bound("high", item)));
  });
  const sign = { rising: 1, falling: -1 }[asked.get("order")];
  if (asked.get("order") === "title") found.sort((one, other) => one.title.localeCompare(other.title));
  else if (sign) found.sort((one, other) => (one.amount === null) - (other.amount === null) || sign * ((one.amount > other.amount) - (one.amount < other.amount)));

  const safe = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  {% set box = pick("result", "article", "div", "section") %}
  const card = (item, isAdvert) => `<{{ box }} class="finder-card"><h3><a href="${item.url}">${safe(item.title)}</a></h3>${
    item.facts.map(([label, text]) => `<div><span class="finder-label">${label}</span> <span>${safe(text)}</span></div>`).join("")}${
    isAdvert ? `<small>${words.sponsored}</small>` : ""}</{{ box }}>`;
  const adverts = items.filter((item) => !found.includes(item));
  const screens = Math.ceil(found.length / PER_SCREEN);
  const address = (screen) => `/search?${new URLSearchParams([...[...asked].filter(([name]) => name !== "screen"), ["screen", screen]])}`;
  const link = (screen, text) => `<a href="${address(screen)}">${text}</a>`;

  function show(screen) {
    const shown = found.slice((screen - 1) * PER_SCREEN, screen * PER_SCREEN).map((item) => card(item));
    if (adverts.length) shown.splice(1, 0, card(adverts[screen % adverts.length], true));
    cards.insertAdjacentHTML("beforeend", shown.join(""));
    if (LOADS_MORE) {
      pager.innerHTML = screen < screens ? `<button>${words.more}</button>` : "";
      pager.querySelector("button")?.addEventListener("click", () => show(screen + 1));
    } else {
      const near = [-2, -1, 0, 1, 2].map((step) => screen + step).filter((number) => number >= 1 && number <= screens);
      pager.innerHTML = (screen > 1 ? link(screen - 1, words.previous) : "")
        + near.map((number) => number === screen ? `<b>${number}</b>` : link(number, number)).join("")
        + (screen < screens ? link(screen + 1, words.next) : "");
    }
  }

  if (found.length) {
    show(Math.min(Math.max(parseInt(asked.get("screen")) || 1, 1), screens));
  } else {
    cards.innerHTML = adverts.slice(0, 3).map((item) => card(item, true)).join("");
  }
  status.textContent = `${words.found.replace("{}", found.length)}${found.length ? "" : ` — ${words.nothing}`}`;
})();
