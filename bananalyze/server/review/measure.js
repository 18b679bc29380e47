// Lists a frame's words and attributes in document order, each with its box if it can be seen.
// A line of the result is: kind, depth, left, top, width, height, text. It is plain text because
// a page may have changed what JSON.stringify does.
// The entries at the positions `hidden` are then uncovered, for the next measuring.
([most, hidden]) => {
  const SKIPPED = /^(script|style|noscript|template)$/;
  const READ = /^(href|src|srcset|action|poster|title|alt|aria-label|content|datetime|value|placeholder|data-.*)$/;
  const UNSPACED = "\\u0e00-\\u0eff\\u3040-\\u30ff\\u3400-\\u9fff";
  const WORD = new RegExp(`[${UNSPACED}]\\p{M}*|[^\\s${UNSPACED}]+`, "gu");
  const root = document.documentElement;
  if (!root) return "0\t0";
  const scroller = document.scrollingElement ?? root;
  const isTop = window === window.top;
  const isRightToLeft = getComputedStyle(document.body ?? root).direction === "rtl";
  // A right-to-left page that is wider than the window begins left of it.
  const shift = isTop && isRightToLeft ? scroller.scrollWidth - scroller.clientWidth : 0;
  const [dx, dy] = isTop ? [shift + scrollX, scrollY] : [0, 0];
  const everything = isTop
    ? { left: -dx, top: -dy, right: Infinity, bottom: Infinity }
    : { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const lines = [`${scroller.scrollWidth}\t${scroller.scrollHeight}`];
  const range = document.createRange();
  // The depth of the deepest element that holds both this entry and the one before it.
  let shared = 0, startsLine = true, owner;
  const owners = [];

  const within = (box, clip) => ({
    left: Math.max(box.left, clip.left), right: Math.min(box.right, clip.right),
    top: Math.max(box.top, clip.top), bottom: Math.min(box.bottom, clip.bottom),
  });
  const add = (kind, depth, box, clip, text) => {
    const seen = box && within(box, clip);
    const numbers = seen && seen.right - seen.left > 1.5 && seen.bottom - seen.top > 3
      ? [seen.left + dx, seen.top + dy, seen.right - seen.left, seen.bottom - seen.top]
      : [0, 0, 0, 0];
    const rounded = numbers.map((number) => Math.round(number)).join("\t");
    lines.push(`${kind}\t${shared}\t${rounded}\t${`${text}`.replace(/\s+/g, " ")}`);
    shared = depth;
    owners.push(owner);
  };
  const addWord = (depth, box, clip, text, isSpaced) => {
    add(startsLine ? "line" : isSpaced ? "word" : "part", depth, box, clip, text);
    startsLine = false;
  };

  let endsInSpace = true;
  const visit = (node, depth, isShown, clip, outerClip) => {
    if (lines.length > most) return;
    if (node.nodeType === Node.TEXT_NODE) {
      owner = parentOf(node);
      for (const word of node.data.matchAll(WORD)) {
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        const isSpaced = word.index ? /\s/.test(node.data[word.index - 1]) : endsInSpace;
        addWord(depth, isShown ? range.getBoundingClientRect() : null, clip, word[0], isSpaced);
      }
      if (node.data) endsInSpace = /\s$/.test(node.data);
      return;
    }
    if (node.nodeType !== Node.ELEMENT_NODE || SKIPPED.test(node.localName)) return;
    owner = node;
    const style = getComputedStyle(node);
    if (style.display !== "contents")
      isShown = Element.prototype.checkVisibility.call(node, { visibilityProperty: true, opacityProperty: true });
    const box = isShown ? Element.prototype.getBoundingClientRect.call(node) : null;
    // An element that is placed absolutely escapes the clips inside its positioned ancestor.
    if (style.position === "fixed") clip = everything;
    if (style.position === "absolute") clip = outerClip;
    const isBlock = !/^(inline|contents)$/.test(style.display) || node.localName === "br";
    startsLine ||= isBlock;
    for (const name of Element.prototype.getAttributeNames.call(node)) {
      const text = READ.test(name) && node.type !== "password" ? Element.prototype.getAttribute.call(node, name) : "";
      if (text && text.length < 2000) add(`@${name}`, depth + 1, box, clip, name === "href" || name === "src" ? absolute(text) : text);
    }
    if (node instanceof HTMLSelectElement) addWord(depth + 1, box, clip, node.selectedOptions[0]?.text ?? "", true);
    if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement)
      if (!/^(password|checkbox|radio)$/.test(node.type)) addWord(depth + 1, box, clip, node.value, true);
    const clips = style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display);
    if (box && clips && node !== root && node !== document.body) clip = within(box, clip);
    if (style.position !== "static") outerClip = clip;
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    for (const child of assigned.length ? assigned : (node.shadowRoot ?? node).childNodes)
      visit(child, depth + 1, isShown, clip, outerClip);
    startsLine ||= isBlock;
    shared = Math.min(shared, depth);
  };
  const absolute = (link) => {
    try { return new URL(link, document.baseURI).href; } catch { return link; }
  };
  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const uncover = (element) => {
    const style = getComputedStyle(element), set = (name, value) => element.style?.setProperty(name, value, "important");
    const wasHidden = style.display === "none" || style.visibility !== "visible" || style.opacity === "0";
    set("transition", "none");
    element.removeAttribute("hidden");
    if (style.display === "none") set("display", "revert");
    if (style.display === "none") set("display", "block");
    set("visibility", "visible");
    set("opacity", "1");
    set("content-visibility", "visible");
    if (wasHidden && /absolute|fixed/.test(style.position)) set("position", "static");
    if (style.overflowY !== "visible" && element.scrollHeight > element.clientHeight + 2) {
      set("height", "auto");
      set("max-height", "none");
    }
  };
  visit(root, 0, true, everything, everything);
  const covers = new Set();
  for (const position of hidden)
    if (owners[position] && !owners[position].closest("head, select"))
      for (let at = owners[position]; at && !covers.has(at); at = parentOf(at)) covers.add(at);
  // Twice, since an element has no height to grow to until what is in it is shown.
  for (let round = 0; round < 2; round++) covers.forEach(uncover);
  return lines.join("\n").toWellFormed();
}
