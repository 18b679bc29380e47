// What a page shows of a login: its sign-in forms, its links, and the requests that were refused.
function signsOfLogin() {
  const roots = [document];
  for (const root of roots)
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.push(shadowRoot);
  const shown = (css) =>
    roots.flatMap((root) => [...root.querySelectorAll(css)]).filter((one) => one.checkVisibility());
  const fields = shown("input").filter(({ type }) => /^(text|email|tel|password)$/.test(type));
  // A form that edits an account has more fields, or asks for a new password.
  const signsIn = (field) => {
    const others = fields.filter((other) => other !== field && other.form === field.form);
    const isAlone = others.length <= 3 && others.every(({ type }) => type !== "password");
    return field.type === "password" && isAlone && !/new-password/.test(field.autocomplete);
  };
  const requests = ["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind));
  const lines = [
    ...fields.filter(signsIn).map(({ name, id }) => `form ${name || id}`),
    ...shown("a[href]").map(({ href }) => `link ${href}`),
    ...requests.filter((one) => one.responseStatus === 401).map(({ name }) => `refused ${name}`),
  ];
  return lines.join("\n");
}
