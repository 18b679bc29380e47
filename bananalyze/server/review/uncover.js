// Lays a replayed page out so that one tall picture shows all that a visitor could scroll to.
() => {
  const set = (element, styles) => {
    for (const name of Object.keys(styles)) element.style?.setProperty(name, styles[name], "important");
  };
  const elements = [];
  const collect = (root) => {
    for (const element of root.querySelectorAll("*")) {
      elements.push(element);
      if (element.shadowRoot) collect(element.shadowRoot);
    }
  };
  collect(document);
  for (const animation of document.getAnimations()) {
    try { animation.finish(); } catch { animation.pause(); }
  }
  scrollTo({ top: 0, left: 0, behavior: "instant" });

  // All is read before anything is written, so that the page is laid out once.
  const overlays = [], panes = [], skipped = [];
  for (const element of elements) {
    const style = getComputedStyle(element);
    if (style.contentVisibility === "auto") skipped.push(element);
    const isPane = /auto|scroll/.test(style.overflowY) || element === document.body;
    if (!isPane && style.position !== "fixed") continue;
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    const box = element.getBoundingClientRect();
    if (box.right <= 0 || box.left >= innerWidth || !box.height) continue;
    if (isPane && box.height > 100 && element.scrollHeight > element.clientHeight + 20) panes.push(element);
    const isTopBar = box.top < 100 && box.bottom < 250;
    const isSideBar = box.width < innerWidth / 3 && box.height > innerHeight * 0.7;
    if (style.position === "fixed" && !isTopBar && !isSideBar && box.top < innerHeight) overlays.push(element);
  }

  const grown = { height: "auto", "max-height": "none", overflow: "visible" };
  for (const element of skipped) set(element, { "content-visibility": "visible" });
  for (const pane of panes)
    for (let at = pane; at; at = at.parentElement ?? at.getRootNode().host) set(at, grown);
  for (const element of overlays) {
    if (element.matches(":modal")) {
      element.close?.();
      element.setAttribute("open", "");
    }
    element.removeAttribute("popover");
    set(element, { ...grown, position: "relative", inset: "auto", transform: "none", "min-height": "0", "max-width": "100%" });
  }
  for (const element of elements) {
    // With the page's scripts stopped, Chromium would show this markup as text.
    if (element.localName === "noscript") set(element, { display: "none" });
    if (element.localName === "img") element.loading = "eager";
    if (element.localName === "details" && !element.closest("nav, header")) {
      element.removeAttribute("name");
      element.open = true;
    }
  }
}
