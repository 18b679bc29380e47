// Every action loads a page, which must not cost the user what they typed into another form.
"use strict";

const arrival = performance.getEntriesByType("navigation")[0]?.type;
const typedForms = [...document.querySelectorAll("form[method=post]")];
const forgotten = new Set();

const fieldsOf = (form) => [...form.elements].filter((field) => field.name && field.matches("input:not([type=hidden]), textarea, select"));
const isTick = (field) => field.matches("[type=checkbox], [type=radio]");
const keyOfField = (field) => (isTick(field) ? `${field.name}=${field.value}` : field.name);
/** The server put it there from a form, though the world does not hold it. */
const isPending = (field) => Boolean(field.closest("[data-pending]"));

function isEdited(field) {
  if (isTick(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  return field.value !== (field.querySelector("[selected]") ?? field.options[0])?.value;
}

function keyOfForm(form) {
  const hidden = [...form.querySelectorAll("[type=hidden]")].map((field) => field.value);
  return JSON.stringify([form.getAttribute("action"), ...hidden]);
}

const unsavedFields = (form) => fieldsOf(form).filter((field) => isEdited(field) || isPending(field));

/** The forms whose text would be lost if the user went to another page now. */
const formsAtRisk = () => typedForms.filter((form) => form.dataset.typed === "ask" && fieldsOf(form).some(isEdited));

function forgetTyped(form) {
  forgotten.add(form);
}

addEventListener("pagehide", () => {
  for (const form of typedForms) {
    const fields = forgotten.has(form) ? [] : unsavedFields(form);
    const values = fields.map((field) => [keyOfField(field), isTick(field) ? field.checked : field.value]);
    if (values.length) sessionStorage[keyOfForm(form)] = JSON.stringify(Object.fromEntries(values));
    else sessionStorage.removeItem(keyOfForm(form));
  }
  sessionStorage.lastPage = document.documentElement.dataset.page;
});

// A form that is opened anew starts empty, unless it asks to be kept.
for (const form of typedForms) {
  const stayed = sessionStorage.lastPage === document.documentElement.dataset.page && !form.closest("dialog");
  if (!stayed && arrival === "navigate" && form.dataset.typed !== "keep") continue;
  const values = JSON.parse(sessionStorage.getItem(keyOfForm(form)) ?? "{}");
  for (const field of fieldsOf(form)) {
    if (isPending(field) || !Object.hasOwn(values, keyOfField(field))) continue;
    field[isTick(field) ? "checked" : "value"] = values[keyOfField(field)];
  }
}

// A number that saves itself. Zero would remove its row, so that waits for the form's button.
document.addEventListener("change", ({ target: field }) => {
  if (!field.matches("[data-saves]:valid") || !field.valueAsNumber) return;
  // Blocking, because the click that ended the typing may be about to open another page.
  const request = new XMLHttpRequest();
  request.open("POST", field.form.getAttribute("action"), false);
  request.send(new URLSearchParams(new FormData(field.form)));
  if (request.status !== 200) return;
  field.defaultValue = field.value;
  const page = new DOMParser().parseFromString(request.responseText, "text/html");
  const [before, after] = [document, page].map((one) => one.querySelectorAll("[data-live]"));
  if (before.length !== after.length) return location.reload();
  before.forEach((part, at) => part.replaceChildren(...after[at].childNodes));
});
