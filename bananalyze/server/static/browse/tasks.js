// Trying a task by hand. This page is the harness: it starts the session and finishes it.
"use strict";

// In local storage, so that Finish is still there after this page was left or closed.
const stored = () => ({ verdicts: {}, ...JSON.parse(localStorage.tried ?? "{}") });
const question = document.getElementById("confirm");
const TONES = { pass: "accepted", fail: "declined" };
let busy = false;

function store(open, task, verdict) {
  localStorage.tried = JSON.stringify({ open, verdicts: { ...stored().verdicts, [task]: verdict } });
}

function show() {
  const { open, verdicts } = stored();
  for (const row of document.querySelectorAll(".task")) {
    const isOpen = open?.task === row.dataset.task;
    const state = isOpen ? "open in another tab" : verdicts[row.dataset.task];
    const className = `chip ${isOpen ? "today" : (TONES[state] ?? "")}`;
    Object.assign(row.querySelector("output"), { hidden: !state, textContent: state, className });
    row.querySelector(".try").hidden = isOpen;
    for (const control of row.querySelectorAll(".finish, .reopen")) control.hidden = !isOpen;
  }
}

async function post(path, headers = {}) {
  const answer = await (await fetch(`/api/v1/${path}`, { method: "POST", headers })).json();
  if (answer.error) throw Object.assign(new Error(answer.error.message), { code: answer.error.code });
  return answer;
}

async function finish() {
  const { open } = stored();
  if (!open) return;
  try {
    store(null, open.task, (await post("sessions/finish", { authorization: `Bearer ${open.key}` })).status);
  } catch (error) {
    if (error.code !== "AUTH_INVALID") throw error;
    store(null, open.task, "expired");
  }
}

async function start(row) {
  await finish();
  const { task } = row.dataset;
  const session = await post(`evals/${task}/start`);
  // With the link spent here, Open works even if the browser blocks the new tab.
  await fetch(session.launch_url);
  store({ task, key: session.session_key }, task, undefined);
  open(row.querySelector(".reopen").href, "_blank", "noopener");
}

async function run(step, row) {
  busy = true;
  const problem = row.querySelector(".problem");
  problem.hidden = true;
  try {
    await step(row);
  } catch (error) {
    const textContent = error.code ? error.message : "The server did not answer. Is it still running?";
    Object.assign(problem, { hidden: false, textContent });
  }
  busy = false;
  show();
  row.querySelector(".try:not([hidden]), .reopen:not([hidden])").focus();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const row = target.closest(".task");
  if (!row || !target.matches("button, a")) return;
  // The second half of a double click would land on the control that replaced the first.
  if (busy || event.detail > 1) return event.preventDefault();
  if (target.matches(".finish")) run(finish, row);
  if (!target.matches(".try")) return;
  if (!stored().open) return run(start, row);
  question.querySelector("code").textContent = stored().open.task;
  question.querySelector(".primary").onclick = () => run(start, row);
  question.showModal();
});

addEventListener("storage", show);
addEventListener("pageshow", show);
show();
