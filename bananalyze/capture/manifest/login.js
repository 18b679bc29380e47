// What a page shows of a login: its sign-in forms, its links, and the requests that were refused.
function signsOfLogin(typedInto) {
  const roots = [document];
  for (const root of roots)
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.push(shadowRoot);
  const shown = (css) =>
    roots.flatMap((root) => [...root.querySelectorAll(css)]).filter((one) => one.checkVisibility());
  const fields = shown("input").filter(({ type }) => /^(text|email|tel|password)$/.test(type));
  const formOf = (field) => fields.filter(({ form }) => form === field.form);
  // A form that edits an account has more fields, asks for a new password, or shows the old one.
  const signsIn = (field) =>
    field.type === "password" &&
    (field === typedInto || !field.value) &&
    !/new-password/.test(field.autocomplete) &&
    formOf(field).length <= 4 &&
    formOf(field).filter(({ type }) => type === "password").length === 1;
  const namesIn = (form) => form.map(({ name, id, type }) => name || id || type).join("\t");
  const requests = ["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind));
  const lines = [
    ...fields.filter(signsIn).map((field) => `form ${namesIn(formOf(field))}`),
    ...shown("a[href]").map(({ href }) => `link ${href}`),
    ...requests.filter((one) => one.responseStatus === 401).map(({ name }) => `refused ${name}`),
  ];
  return lines.join("\n");
}
