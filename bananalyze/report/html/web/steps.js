// Walks through a transcript: a timeline, and one step in full beside it.

function stepsView(details, current, go) {
  const { steps } = details;
  if (!steps.length) return remark("No steps were recorded.");
  const timeline = steps.map((step, index) => timelineEntry(step, index, index === current, go));
  const pager = el(
    "div",
    { class: "pager" },
    el("b", {}, steps[current].title),
    el("span", { class: "soft" }, `Step ${current + 1} of ${count(details.stepCount)}`),
    pagerButton("Previous step", "←", current === 0, () => go(current - 1)),
    pagerButton("Next step", "→", current === steps.length - 1, () => go(current + 1)),
  );
  // Each step's text is a node of its own, so that it opens at its top.
  const text = el("div", { "data-key": current }, stepText(steps[current]));
  const cut = leftOut(details.stepCount, steps.length, "steps");
  return el(
    "div",
    { class: "walk", "data-key": "steps" },
    el("ol", { class: "timeline" }, timeline),
    el("div", { class: "step" }, pager, text, stepPicture(steps, current), cut),
  );
}

function pagerButton(label, arrow, disabled, onclick) {
  return el("button", { "aria-label": label, title: `${label} (${arrow})`, disabled, onclick }, arrow);
}

function timelineEntry(step, index, isCurrent, go) {
  const attributes = {
    class: step.failed && "failed",
    "aria-current": isCurrent && "step",
    onclick: () => go(index),
  };
  const button = el(
    "button",
    attributes,
    el("span", { class: "soft" }, String(index + 1)),
    el("b", {}, step.title),
    el("span", { class: "soft" }, step.seconds == null ? "" : seconds(step.seconds * 1000)),
    el("small", {}, step.text === "{}" ? "" : step.text.slice(0, 200)),
  );
  return el("li", { class: step.depth > 0 && "nested" }, button);
}

function stepText(step) {
  const tone = step.failed && "failed";
  if (step.kind !== "tool" && step.kind !== "delegation") {
    return el("section", {}, textBlock(step.text, tone));
  }
  const result = step.result == null ? remark("It has not returned.") : textBlock(step.result, tone);
  return el(
    "div",
    { class: "pair" },
    section(step.kind === "tool" ? "Action" : "Instruction", textBlock(step.text)),
    section(step.failed ? "Result: not done" : "Result", result),
  );
}

/** A step with no picture of its own shows the page as it was last seen. */
function stepPicture(steps, current) {
  const index = steps.findLastIndex((step, at) => at <= current && step.screenshot);
  if (index < 0) return null;
  const title = index === current ? "The page after this step" : `The page after step ${index + 1}`;
  return section(title, screenshot(steps[index].screenshot, title));
}
