// The panel of one episode: its verdict, expected and actual side by side, and its steps.

const panel = { row: null, details: null, tab: "result", step: 0, isZoomed: false };

const lastStep = (details) => Math.max((details?.steps?.length ?? 0) - 1, 0);

/** Null if another episode was asked for, or the panel was closed, in the meantime. */
async function loadEpisode(row) {
  panel.row = row;
  const details = await source
    .details(row)
    .catch((error) => ({ failure: `This episode could not be loaded: ${error.message}` }));
  return panel.row === row ? details : null;
}

async function openEpisode(row, tab, step = 0) {
  Object.assign(panel, { tab, step, details: null, isZoomed: false });
  const details = await loadEpisode(row);
  if (!details) return;
  Object.assign(panel, { details, step: Math.min(step, lastStep(details)) });
  byId("episode-body").replaceChildren();
  if (!byId("episode").open) byId("episode").showModal();
  drawEpisode();
  if (!byId("episode").contains(document.activeElement)) byId("episode-body").focus();
  showCurrentStep();
}

async function refreshEpisode() {
  if (!panel.details) return;
  const details = await loadEpisode(rowWith(keyOf(panel.row)) ?? panel.row);
  // What is shown is better than an error, if the server has gone.
  if (!details || !panel.details || (details.failure && !panel.details.failure)) return;
  const isBeingRead = (text) => text.scrollTop > 0 || text === document.activeElement;
  const isReading = [...document.querySelectorAll(".step pre")].some(isBeingRead);
  const before = panel.step;
  // Someone who is at the newest step wants to stay at the newest, unless they are reading it.
  const follows = before === lastStep(panel.details) && !isReading;
  Object.assign(panel, { details, step: Math.min(follows ? Infinity : before, lastStep(details)) });
  drawEpisode();
  if (panel.step !== before) showCurrentStep();
}

function closeEpisode() {
  const { row } = panel;
  Object.assign(panel, { row: null, details: null });
  byId("episode").close();
  if (row) focusRow(row);
  saveAddress();
}

function drawEpisode() {
  const { row, details, tab } = panel;
  if (!details) return;
  byId("episode-name").textContent = nameOf(row);
  redraw(byId("episode-marks"), [pill(row.status), ...row.flags.map(flagPill)]);
  byId("step-count").textContent = details.stepCount ? `(${count(details.stepCount)})` : "";
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.setAttribute("aria-selected", button.dataset.tab === tab);
  }
  const view = () => (tab === "steps" ? stepsView(details, panel.step, goToStep) : resultView(row, details));
  redraw(byId("episode-body"), [details.failure ? remark(details.failure) : view()]);
  saveAddress();
}

const currentStep = () => document.querySelector(".timeline [aria-current]");
const showCurrentStep = () => currentStep()?.scrollIntoView({ block: "nearest" });

function goToStep(step) {
  if (panel.tab !== "steps" || !panel.details?.steps?.[step]) return;
  const wasOnPager = document.activeElement.closest(".pager");
  panel.step = step;
  drawEpisode();
  showCurrentStep();
  if (!wasOnPager || document.activeElement.disabled) currentStep().focus();
}

const flagPill = (flag) => pill(flag, ["judged", "flaky"].includes(flag) ? "flag" : "caution");

function resultView(row, details) {
  const { misses, problems } = details;
  const ended = row.status !== "running" && row.status !== "unfinished";
  const retried = details.tries > 1;
  const problemList = problems.length && textBlock(problems.join("\n"));
  const missRows = misses.map(([kind, request, nearest, differs]) => [
    kind,
    el("span", { class: "value" }, isolated(request)),
    el("span", { class: "value" }, isolated(differs ? `${nearest} (differs in ${differs})` : nearest)),
  ]);
  return el(
    "div",
    { "data-key": "result" },
    el("div", { class: "lead" }, taskSection(row, details), finalPicture(details)),
    details.message && section("What happened", textBlock(details.message)),
    retried && section("Retried", prose(triesText(details.tries)), problemList),
    answersView(details.answers, ended),
    misses.length &&
      section(
        "Requests that the archive could not answer",
        grid("misses", ["Kind", "Request", "Nearest recording"], missRows),
        leftOut(details.missCount, misses.length, "requests"),
      ),
    !retried && problemList && section("Errors and warnings", problemList),
  );
}

const triesText = (tries) =>
  `This episode was begun ${tries} times, because a fault outside the agent spoiled each earlier ` +
  "try. Only the last try counts. Its warnings give the causes.";

function taskSection(row, details) {
  const facts = {
    URL: details.url,
    "Ended at": details.finalUrl !== details.url && details.finalUrl,
    Kind: `${row.intent}, ${row.category}`,
    Tags: row.tags.join(", "),
    Score: scoreText(row.score),
    Time: seconds(row.ms),
    Usage: details.usage,
    "Stopped by": !["completed", "running"].includes(details.termination) && details.termination,
  };
  const entries = Object.entries(facts).filter(([, value]) => value);
  return section(
    "Goal",
    prose(details.goal),
    el("dl", {}, entries.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, isolated(value))])),
  );
}

function finalPicture(details) {
  if (!details.screenshot) return null;
  const picture = screenshot(details.screenshot, "The page when the episode ended");
  picture.classList.toggle("large", panel.isZoomed);
  picture.onclick = () => {
    panel.isZoomed = !panel.isZoomed;
    drawEpisode();
  };
  return section("Final screenshot", picture);
}
