{% import "pages.html" as pages %}
const root = document.querySelector("body > div");
const [, view, key] = location.pathname.split("/");
const queries = {{ site.words.queries|tojson }};
const fragment = {{ site.words.fragment|tojson }};

async function ask(operationName, variables) {
  const body = JSON.stringify({ operationName, variables, query: `${queries[operationName]} ${fragment}` });
  const response = await fetch("/graphql", { method: "POST", headers: { "content-type": "application/json" }, body });
  return (await response.json()).data;
}

const safe = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const dollars = (amount) => "$" + amount.toLocaleString("en-US");
const pay = (job) => job.salary_min ? `${dollars(job.salary_min)} – ${dollars(job.salary_max)} a year` : "Salary not disclosed";
const bullets = (lines) => `<ul>${lines.map((line) => `<li>${safe(line)}</li>`).join("")}</ul>`;
const avatar = (job) => `<div class="avatar" data-letter="${job.company[0]}" style="background:hsl(${job.company.length * 53} 60% 48%)"></div>`;
const byline = (job) => `<div class="byline"><span>${safe(job.company)}</span><span>${job.location} (${job.arrangement})</span></div>`;
const chips = (job) => `<div class="chips">{% for chip in shuffled("chips", ["job.employment_type", "pay(job)"]) %}<span>${ {{ chip }} }</span>{% endfor %}</div>`;

function show(content) {
  root.innerHTML = `{{ pages.bar() }}
    <div class="layout"><div>${content}</div><div><div class="panel"><b>Know your worth</b><p>Members report a median of $96,400 a year.</p><a class="cta" href="/salaries">Compare pay</a></div>
    <div class="panel"><b>Get new jobs by email</b><p>One digest each Monday.</p></div></div></div>`;
}

{% set card = pick("card", "div", "article", "section") %}
const card = (job) => `<{{ card }} class="panel card">${avatar(job)}<div class="grow">
  <a class="title" href="${job.url}">${safe(job.title)}</a>${byline(job)}${chips(job)}</div>
  ${job.featured ? '<span class="featured">Featured</span>' : ""}</{{ card }}>`;

async function search(page) {
  show('<div class="panel">Loading…</div>');
  const { search: found } = await ask("Search", { team: key, page });
  show(`<h1>${found.totalCount} ${key} jobs</h1><div>${found.nodes.map(card).join("")}</div>
    <div class="pager"><button aria-label="Previous page" ${page > 1 ? "" : "disabled"}>‹</button><span>Page ${page} of ${found.pageCount}</span>
    <button aria-label="Next page" ${page < found.pageCount ? "" : "disabled"}>›</button></div>`);
  const [previous, next] = root.querySelectorAll("button");
  previous.onclick = () => search(page - 1);
  next.onclick = () => search(page + 1);
}

async function posting() {
  show('<div class="panel">Loading…</div>');
  const { job } = await ask("Job", { id: key });
  const posted = new Date(job.posted).toLocaleDateString("en-US", { dateStyle: "medium", timeZone: "UTC" });
  document.title = `${job.title} at ${job.company} | Hirewell`;
  show(`<div class="panel"><div class="card">${avatar(job)}<div class="grow"><h1>${safe(job.title)}</h1>${byline(job)}${chips(job)}</div>
    <div><a class="cta" href="/apply/${job.id}">Apply</a></div></div><p class="byline">Posted ${posted}</p>
    <h2>About the role</h2><p>${safe(job.company)} is growing, and this role will shape how a small team plans and delivers its work. You will have a $1,500 learning budget and a manager who has done the job.</p>
    <h2>{{ pick("required", "Requirements", "What you need", "Must have") }}</h2>${bullets(job.requirements)}<h2>Nice to have</h2>${bullets(job.extras)}</div>`);
}

if (view === "job") posting();
else search(1);
