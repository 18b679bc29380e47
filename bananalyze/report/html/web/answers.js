// The graders' differences, and both answers with those marked. It takes the data of `answers_of`
// in answers.py, and needs only dom.js, base.css and answers.css.

/** `ended` is false for an episode that has had no chance to answer yet. */
function answersView(answers, ended = true) {
  const { graders, expected, alsoAccepted, actual } = answers;
  const leeway = alsoAccepted && textBlock(alsoAccepted, "leeway");
  const given = actual ? answerPane(actual, "failed") : remark("The agent gave no answer.");
  return el(
    "div",
    { class: "compared" },
    graders.map(graderSection),
    el(
      "div",
      { class: "pair answers" },
      expected && section("Expected", answerPane(expected, "passed"), leeway),
      ended && (expected || actual) && section("Actual", given),
    ),
  );
}

function graderSection(grader) {
  const figures = Object.entries(grader.figures).map(([name, value]) =>
    el("span", { class: "soft" }, `${name} ${value}`),
  );
  const rows = grader.differences.map(({ number, path, row, reason, values }) => [
    isInAnswer({ path }) ? placeButton(number, path, row) : el("b", {}, isolated(path)),
    isolated(reason),
    el("span", { class: "value" }, highlighted(values[0], "passed")),
    el("span", { class: "value" }, highlighted(values[1], "failed")),
  ]);
  const kinds = grader.kinds.map((text) => el("li", {}, isolated(text)));
  const header = ["Where", "Reason", "Expected", "Actual"];
  const tableKind = grader.differences.every(isInAnswer) ? "differences" : "differences worded";
  const verdict = pill(grader.passed ? "passed" : "failed");
  return section(
    `${grader.kind} grader`,
    el("p", { class: "verdict" }, el("b", {}, grader.name), verdict, figures),
    prose(grader.reasoning),
    kinds.length && el("ul", { class: "kinds", "aria-label": "Differences by kind" }, kinds),
    rows.length && el("div", { class: "long" }, grid(tableKind, header, rows)),
    leftOut(grader.differenceCount, rows.length, "differences"),
    grader.ignored && el("p", { class: "soft prose" }, grader.ignored),
  );
}

/** Other graders name a thing in words, such as an event in a calendar. */
const isInAnswer = ({ path }) => path.startsWith("$");

function placeButton(number, path, row) {
  const onclick = (event) => reveal(event, number);
  return el(
    "button",
    { class: "place", title: "Show it in both answers", onclick },
    row && el("b", {}, el("bdi", {}, breakable(row))),
    el("span", { class: "value" }, path),
  );
}

function answerPane(pieces, tone) {
  const nodes = pieces.flatMap((piece) =>
    typeof piece === "string"
      ? isolated(piece)
      : el("span", { class: `differs ${tone}`, "data-difference": piece[0] }, highlighted(piece[1], tone)),
  );
  return el("pre", { tabindex: 0 }, nodes);
}

/** A text value gets its own direction as a whole, so that a highlight cannot reorder it. */
function highlighted([before, different, after], tone) {
  const whole = before + different + after;
  const isText = /^["…]/.test(whole) && RIGHT_TO_LEFT.test(whole);
  const show = isText ? (text) => text : isolated;
  const parts = [show(before), different && el("mark", { class: tone }, show(different)), show(after)];
  return isText ? [el("bdi", {}, parts.flat())] : parts.flat();
}

function reveal({ target }, number) {
  const view = target.closest(".compared");
  for (const place of view.querySelectorAll(".differs")) {
    const isWanted = place.dataset.difference === String(number);
    place.classList.toggle("revealed", isWanted);
    if (isWanted) place.closest("pre").scrollTop = place.offsetTop - 60;
  }
  view.querySelector(".answers").scrollIntoView({ block: "nearest" });
}
