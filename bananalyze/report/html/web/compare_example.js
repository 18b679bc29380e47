// The panel of one example: the expected answer, each run's answer, and what the graders said.

const LETTERS = ["a", "b"];

/** `attempts` holds the number that the address asks for in each run, if any. */
function drawExample(row, attempts) {
  const worse = worseSide(row);
  const runs = row.sides.map((side, at) => {
    const episodes = (side?.episodes ?? []).map(block).sort((x, y) => x.attempt - y.attempt);
    const asked = episodes.find(({ attempt }) => attempt === attempts[at]);
    const shown = asked ?? tellingAttempt(episodes, at === worse || !isChanged(row));
    if (shown) renumber(shown.answers, LETTERS[at]);
    return { at, episodes, shown };
  });
  const answered = runs.filter((run) => run.shown);
  byId("example-name").textContent = row.id;
  byId("example-marks").replaceChildren(...changePills(row));
  const goals = new Set(answered.map(({ shown }) => shown.goal));
  const body = el(
    "div",
    { class: "compared" },
    answered.slice(0, goals.size).map((run) => goalSection(run, goals.size > 1)),
    answerPanes(answered, row.edited, worse),
    el("div", { class: "pair runs" }, runs.map(runSection)),
  );
  byId("example-body").replaceChildren(body);
}

function worseSide({ kinds, sides }) {
  return !sides[1] || ["fixed", "scored_higher"].includes(kinds[0]) ? 0 : 1;
}

/** The worst attempt of the worse run and the best of the other, so that the change shows. */
function tellingAttempt(episodes, worst) {
  const graded = episodes.filter(({ score }) => score !== null);
  const merit = ({ score, status }) => (worst ? -1 : 1) * (score + (status === "passed"));
  return graded.sort((x, y) => merit(y) - merit(x))[0] ?? episodes[0];
}

/** Both runs count their differences from 0, and a click must reveal only its own. */
function renumber({ graders, expected, actual }, letter) {
  for (const difference of graders.flatMap((grader) => grader.differences)) {
    difference.number = letter + difference.number;
  }
  for (const piece of [...(expected ?? []), ...(actual ?? [])]) {
    if (typeof piece !== "string") piece[0] = letter + piece[0];
  }
}

function named(title, attributes, ...children) {
  return el("section", { class: "named", ...attributes }, el("h3", {}, title), ...children);
}

function goalSection({ at, shown }, apart) {
  const url = el("p", { class: "soft value" }, shown.url);
  return named(apart ? `Goal in ${names[at]}` : "Goal", {}, prose(shown.goal), url);
}

/** One expected answer shows at a time, marked for one run, unless the example was edited. */
function answerPanes(runs, edited, worse) {
  const expecting = runs.filter(({ shown }) => shown.answers.expected);
  if (!expecting.length && !runs.some(({ shown }) => shown.answers.actual)) {
    return el("div", { class: "answers" });
  }
  const first = expecting.find(({ at }) => at === worse) ?? expecting[0];
  const expected = expecting.map((run) => {
    const { expected, alsoAccepted } = run.shown.answers;
    return named(
      edited ? `Expected in ${names[run.at]}` : "Expected",
      { "data-expected": !edited && run.at, hidden: !edited && run !== first },
      answerPane(expected, "passed"),
      alsoAccepted && el("pre", { class: "leeway" }, isolated(alsoAccepted)),
    );
  });
  const given = runs.map(({ at, shown, episodes }) => {
    const { actual } = shown.answers;
    const attempt = episodes.length > 1 ? `, attempt ${shown.attempt}` : "";
    const pane = actual ? answerPane(actual, "failed") : remark("The agent gave no answer.");
    return named(`Answer of ${names[at]}${attempt}`, { "data-answer": at }, pane);
  });
  return el("div", { class: "pair answers" }, expected, given);
}

function showExpectedFor(at) {
  const panes = [...byId("example-body").querySelectorAll("[data-expected]")];
  for (const pane of panes.length > 1 ? panes : []) pane.hidden = pane.dataset.expected !== String(at);
}

function runSection({ at, episodes, shown }) {
  const attributes = { class: "named run", "data-run": LETTERS[at] };
  if (!shown) return named(names[at], attributes, remark("This run has no result for this example."));
  const facts = [shown.score !== null && `score ${scoreText(shown.score)}`, seconds(shown.ms), shown.usage];
  const view = named(
    names[at],
    attributes,
    episodes.length > 1 && attemptButtons(episodes, shown),
    el(
      "p",
      {},
      pill(shown.status),
      shown.flags.map((flag) => pill(flag, "caution")),
      facts.filter(Boolean).join(" · "),
    ),
    shown.message && el("pre", { tabindex: 0 }, shown.message),
    shown.answers.graders.map(graderSection),
  );
  // It captures, so that the right pane is in view before a difference is revealed in it.
  view.addEventListener("click", ({ target }) => target.closest(".place") && showExpectedFor(at), true);
  return view;
}

function attemptButtons(episodes, shown) {
  const buttons = episodes.map(({ attempt, status }) =>
    el(
      "button",
      {
        "data-attempt": attempt,
        "aria-label": `Attempt ${attempt}, ${status}`,
        "aria-pressed": String(attempt === shown.attempt),
      },
      el("span", { class: `key ${status}` }, `#${attempt} ${status}`),
    ),
  );
  return el("div", { class: "segments attempts", role: "group", "aria-label": "Attempt" }, buttons);
}
