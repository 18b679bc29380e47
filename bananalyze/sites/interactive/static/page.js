// Dialogs, questions and keys. Every page and form also works without this.
"use strict";

const root = document.documentElement;
const confirmation = document.getElementById("confirm");
const pageDialog = document.querySelector(".page-dialog");
if (pageDialog) {
  pageDialog.removeAttribute("open");
  pageDialog.showModal();
  pageDialog.querySelector("[aria-invalid]")?.focus();
  pageDialog.addEventListener("cancel", closePageDialog);
}

function ask(question, answer, proceed) {
  const button = confirmation.querySelector(".primary");
  confirmation.querySelector("h2").textContent = question;
  button.textContent = answer;
  button.onclick = () => {
    confirmation.close();
    proceed();
  };
  confirmation.showModal();
}

/** Whether a button or a drop asks first, when it acts on these rows. */
function asksFirst({ dataset }, rows) {
  const { confirm, confirmFor } = dataset;
  return Boolean(confirm) && (!confirmFor || rows.some((row) => row.matches(confirmFor)));
}

function leave(forms, go) {
  if (!forms.length) return go();
  ask("Discard what you typed? It has not been saved.", "Discard", () => {
    forms.forEach(forgetTyped);
    go();
  });
}

function closePageDialog(event) {
  event.preventDefault();
  const form = pageDialog.querySelector("form");
  leave(unsavedFields(form).length ? [form] : [], () => location.assign(pageDialog.dataset.close));
}

let confirmed = null;

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.method === "get" && formsAtRisk().length) {
    event.preventDefault();
    leave(formsAtRisk(), () => form.submit());
  }
  if (form.method !== "post") return;
  const ticked = [...form.elements].filter((field) => field.checked);
  if (button && confirmed !== button && asksFirst(button, ticked)) {
    event.preventDefault();
    ask(button.dataset.confirm, button.dataset.confirmAnswer, () => form.requestSubmit((confirmed = button)));
  } else if (root.ariaBusy) {
    // A double click must not send a message or add a task twice.
    event.preventDefault();
  } else {
    root.ariaBusy = "true";
    forgetTyped(form);
    rememberPlace();
  }
});

// The second half of a double click can land on the next page, where another row has moved up.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// A page that the browser kept for Back would show the world as it once was.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// An action loads the page again, which should not cost the user their place in it.
const controls = () => [...document.querySelectorAll("main :is(button, input:not([type=hidden]))")];

function rememberPlace() {
  const focus = document.activeElement.matches(":focus-visible") ? controls().indexOf(document.activeElement) : -1;
  sessionStorage.place = JSON.stringify({ url: location.href, top: scrollY, focus });
}

const place = JSON.parse(sessionStorage.place ?? "{}");
sessionStorage.removeItem("place");
if (place.url === location.href && !pageDialog) {
  scrollTo(0, place.top);
  controls()[place.focus]?.focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const ticking = target.matches("[type=checkbox], [type=radio]");
  const held = event.repeat && !target.matches("textarea");
  if (key === "Enter" && (ticking || held)) event.preventDefault();
  // Left to the browser, a second Escape closes a dialog whatever the page says.
  if (key === "Escape" && !event.isComposing && !target.closest("option")) {
    if (confirmation.open) {
      event.preventDefault();
      confirmation.close();
    } else if (pageDialog) closePageDialog(event);
  }
  const typing = !ticking && target.matches("textarea, select, option, input");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  document.querySelector(".toast")?.remove();
  const link = target.closest("a");
  if (link && pageDialog?.contains(link)) forgetTyped(pageDialog.querySelector("form"));
  else if (link && leavesPage(event, link) && formsAtRisk().length) {
    event.preventDefault();
    leave(formsAtRisk(), () => location.assign(link.href));
  }
  if (target.dataset.href) location.assign(target.dataset.href);
  if (!target.closest("a, button, input")) target.closest("[data-opens]")?.querySelector("a").click();
  if (target.dataset.selectAll) {
    for (const box of target.form.elements) {
      if (box.name === target.dataset.selectAll) box.checked = target.checked;
    }
  }
});

function leavesPage(event, link) {
  const opensTab = event.ctrlKey || event.metaKey || event.shiftKey;
  return !opensTab && !link.hash && !new URL(link.href).searchParams.has("dialog");
}

// A browser has one session, so a launch link in another tab changes this tab's world too.
const cameFromOutside = arrival === "navigate" && !document.referrer.includes("/ui/");
const adoptSession = () => (sessionStorage.session = root.dataset.session);
if (cameFromOutside || !sessionStorage.session) adoptSession();
if (sessionStorage.session !== root.dataset.session) {
  const notice = "Another task was started in this browser. What you do here now counts for that task.";
  ask(notice, "Go on with the new task", adoptSession);
}
