// Gets a cookie wall out of a preview's way, and says whether there was one.
() => {
  const ABOUT_COOKIES = /cookie|consent|einwilligung|datenschutz/i;
  const DECLINES = /reject|decline|refuse|necessary|essential|ablehnen|notwendig|refuser|rechazar/i;
  const ACCEPTS = /accept|agree|allow|got it|\bok\b|akzeptieren|zustimmen|annehmen|aceptar/i;
  const floats = (element) => element.matches("dialog") || getComputedStyle(element).position === "fixed";
  const floating = [...document.querySelectorAll("body *")].filter((one) => floats(one) && one.checkVisibility());
  // Some pages float all their content, and name cookies in its footer.
  const isContent = (one) => one.querySelector("main, article") || one.querySelectorAll("a").length > 25;
  const walls = floating.filter((one) => ABOUT_COOKIES.test(`${one.id} ${one.innerText}`) && !isContent(one));
  if (!walls.length) return false;

  // Some pages show nothing until they have an answer, so hiding the wall is not enough.
  window.navigation?.addEventListener("navigate", (event) => event.preventDefault());
  for (const wall of walls) {
    const buttons = [...wall.querySelectorAll("button, [role=button]")].filter((one) => one.checkVisibility());
    const saying = (words) => buttons.find((button) => words.test(button.innerText));
    (saying(DECLINES) ?? saying(ACCEPTS) ?? wall.querySelector("form[method=dialog] button"))?.click();
  }
  const isVeil = (one) => !one.innerText?.trim() && one.clientWidth > 0.9 * innerWidth && one.clientHeight > 0.9 * innerHeight;
  for (const one of [...walls, ...floating.filter(isVeil)]) one.style.setProperty("display", "none", "important");
  return true;
}
