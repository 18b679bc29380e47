// Reads an answer off the page. `plan` is a `Reading` of selector_map.py.
function readAnswer(plan) {
  const tidy = (text) => `${text ?? ""}`.replace(/\s+/g, " ").trim() || null;
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) ||
    (getComputedStyle(element).display === "contents" && isShown(element.parentElement));
  // Many pages hold a hidden copy of their content for another screen size.
  const matches = (root, css) => {
    const all = css ? [...root.querySelectorAll(css)] : [root.documentElement ?? root];
    const shown = all.filter(isShown);
    return shown.length ? shown : all;
  };
  const attribute = (element, name) => {
    const value = element.getAttribute(name)?.trim();
    if (!value || !plan.links.includes(name)) return tidy(value);
    try {
      return new URL(value, element.baseURI).href;
    } catch {
      return value;
    }
  };
  const valueOf = (element, name) => {
    if (element.matches("input[type=password]")) return null;
    if (name) return attribute(element, name);
    if (element.matches("input[type=checkbox], input[type=radio]")) return element.checked;
    if (element.matches("input, textarea")) return tidy(element.value);
    if (element.matches("select"))
      return tidy([...element.selectedOptions].map((option) => option.label).join(", "));
    if (element.matches("meta")) return tidy(element.content);
    return tidy(element.innerText ?? element.textContent);
  };
  const isEmpty = (value) =>
    value === null || (typeof value === "object" && Object.values(value).every(isEmpty));
  const read = (root, { css, attribute, is_list, fields }) => {
    const one = (element) =>
      fields ? fields.map(([, field]) => read(element, field)) : valueOf(element, attribute);
    const found = matches(root, css);
    if (is_list) return found.map(one).filter((value) => !isEmpty(value));
    return found.length ? one(found[0]) : null;
  };
  return read(document, plan.reading);
}
