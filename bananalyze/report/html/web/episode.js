// The panel of one episode: its verdict, expected and actual side by side, and its steps.

const panel = { row: null, details: null, tab: "result", step: 0 };

async function showEpisode(row) {
  const same = panel.row && keyOf(panel.row) === keyOf(row);
  const changedStatus = panel.row?.status !== row.status;
  panel.row = row;
  let details;
  try {
    details = await source.details(row);
  } catch (error) {
    details = { failure: `This episode could not be loaded: ${error.message}` };
  }
  if (panel.row !== row) return;
  if (same && !changedStatus && JSON.stringify(details) === JSON.stringify(panel.details)) return;
  const last = (of) => Math.max((of?.steps?.length ?? 0) - 1, 0);
  // Someone who is at the newest step of a running episode wants to stay at the newest.
  const following = same ? panel.step === last(panel.details) : row.status === "running";
  panel.step = following ? last(details) : same ? Math.min(panel.step, last(details)) : 0;
  if (!same && row.status === "running") panel.tab = "steps";
  panel.details = details;
  if (!byId("episode").open) byId("episode").showModal();
  drawEpisode();
  if (!same) byId("episode-body").scrollTop = 0;
}

function drawEpisode() {
  const { row, details, tab } = panel;
  byId("episode-name").textContent = nameOf(row);
  byId("episode-marks").replaceChildren(pill(row.status), ...row.flags.map(flagPill));
  byId("step-count").textContent = details.stepCount ? `(${count(details.stepCount)})` : "";
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.setAttribute("aria-selected", button.dataset.tab === tab);
  }
  const body = byId("episode-body");
  if (details.failure) return body.replaceChildren(remark(details.failure));
  const scrolled = body.querySelector(".timeline")?.scrollTop ?? 0;
  body.replaceChildren(
    tab === "steps" ? stepsView(details, panel.step, goToStep) : resultView(row, details),
  );
  body.querySelector(".timeline")?.scrollTo(0, scrolled);
  body.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function goToStep(step) {
  if (panel.tab !== "steps" || !panel.details.steps?.[step]) return;
  panel.step = step;
  drawEpisode();
  document.querySelector(".timeline [aria-current]").focus();
}

const flagPill = (flag) => pill(flag, ["judged", "flaky"].includes(flag) ? "flag" : "caution");

function resultView(row, details) {
  const { misses, problems } = details;
  const ended = row.status !== "running" && row.status !== "unfinished";
  const retried = details.tries > 1;
  const problemList = problems.length && el("pre", {}, problems.join("\n"));
  const missRows = misses.map(([kind, request, nearest, differs]) => [
    kind,
    el("span", { class: "value" }, request),
    el("span", { class: "value" }, differs ? `${nearest} (differs in ${differs})` : nearest),
  ]);
  return el(
    "div",
    {},
    el("div", { class: "lead" }, taskSection(row, details), finalPicture(details)),
    details.message && section("What happened", el("pre", {}, details.message)),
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
    el("dl", {}, entries.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
  );
}

function finalPicture(details) {
  if (!details.screenshot) return null;
  const picture = screenshot(details.screenshot, "The page when the episode ended");
  picture.onclick = () => picture.classList.toggle("large");
  return section("Final screenshot", picture);
}
