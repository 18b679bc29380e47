"""The text that a person sees, with shadow trees and frames, which `innerText` leaves out."""

from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Locator

_TEXT = """(root) => {
  const isComposed = (node) => node.shadowRoot || node instanceof HTMLSlotElement;
  const textOf = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\\s+/g, " ");
    if (!(node instanceof HTMLElement)) return "";
    const { display } = getComputedStyle(node);
    if (display !== "contents" && !node.checkVisibility()) return "";
    let text = node.innerText;
    if ([node, ...node.querySelectorAll("*")].some(isComposed)) {
      const assigned = node.assignedNodes?.() ?? [];
      const children = assigned.length ? assigned : [...(node.shadowRoot ?? node).childNodes];
      text = children.map(textOf).join("").replace(/ *\\n\\s*/g, "\\n");
    }
    return ["inline", "contents"].includes(display) ? text : `\\n${text}\\n`;
  };
  const isPlain = ![root, ...root.querySelectorAll("*")].some(isComposed);
  return isPlain ? root.innerText ?? root.textContent : textOf(root).trim();
}"""


async def element_text(element: Locator, timeout_ms: float) -> str:
    text: str = await element.evaluate(_TEXT, timeout=timeout_ms)
    return text


async def page_text(frame: Frame, timeout_ms: float) -> str:
    """The page's own text, and then that of each frame that it shows."""
    texts = [await element_text(frame.locator(":root").first, timeout_ms)]
    for child in frame.child_frames:
        # A frame may never have loaded, or may go at any moment.
        with suppress(PlaywrightError):
            has_loaded = child.url and not child.url.startswith("chrome-error:")
            if has_loaded and await (await child.frame_element()).is_visible():
                texts.append(await page_text(child, timeout_ms))
    return "\n\n".join(filter(None, texts))
