// Draws the example: its goal, the check's findings, and a line for each expected value.

import { byId, element, fill } from "./dom.js";
import { findingOf, isInDoubt } from "./status.js";

let lines = [];

export function drawExample(example) {
  const isOpen = byId("about").querySelector("details")?.open;
  fill("about",
    element("h2", {}, example.id),
    example.labels.map((label) => element("span", { class: label === "unreviewed" ? "chip doubt" : "chip" }, label)),
    element("p", { dir: "auto" }, example.goal),
    example.skip_reason && element("p", { class: "doubt" }, `Runs skip it: ${example.skip_reason}`),
    example.schema && element("details", { open: isOpen ? "" : null },
      element("summary", {}, "Schema"), element("pre", {}, example.schema)));
  lines = example.values.map(lineOf);
  const parts = example.checks.flatMap((check, number) =>
    check.answers.flatMap((_, option) => answerOf(example, number, option)));
  fill("values", parts.length ? parts : element("p", { class: "muted" }, "This example has no expected answer."));
}

function answerOf({ checks, values }, number, option) {
  const { type, answers } = checks[number];
  const title = [
    (checks.length > 1 || type !== "json_match") && `Check ${number + 1}: ${type}`,
    answers.length > 1 && `Option ${option + 1} of ${answers.length}`,
  ].filter(Boolean).join(" · ");
  const rows = [];
  let last;
  values.forEach((value, at) => {
    if (value.check !== number || value.option !== option) return;
    if (value.row !== last)
      rows.push(element("div", { class: "row" }, value.row && value.label && element("h4", {}, rowName(value.row))));
    rows.at(-1).append(lines[at]);
    last = value.row;
  });
  if (!rows.length) rows.push(element("p", { class: "muted" }, "This check has no expected answer. Press E to write one."));
  return [title && element("h3", {}, title), ...rows];
}

const rowNumber = (row) => Number(row.match(/(\d+)\]$/)[1]) + 1;

function rowName(row) {
  const list = row.replace(/\[\d+\]$/, "");
  return `Row ${rowNumber(row)}${list && ` of ${list}`}`;
}

const breakable = (name) => name.split(/(?<=[._])/).flatMap((part) => [part, element("wbr", {})]);

function lineOf(value, at) {
  const isLiteral = !value.is_text || !value.text.trim();
  const classes = ["value", !value.label && "bare", !value.is_graded && "ungraded"].filter(Boolean).join(" ");
  return element("div", { class: classes, role: "option", "data-at": at },
    element("bdi", { class: "name" }, breakable(value.label || (value.row && `${rowNumber(value.row)}`))),
    element("span", { class: isLiteral ? "text literal" : "text", dir: "auto" },
      value.is_text && isLiteral ? JSON.stringify(value.text) : value.text),
    element("span", { class: "chip" }),
    value.alternatives.length && element("span", { class: "others" }, `or ${value.alternatives.join(", ")}`));
}

export function drawStatuses({ example, view, findings }, statuses) {
  statuses.forEach(({ word, tone }, at) =>
    Object.assign(lines[at].children[2], { textContent: word, className: `chip ${tone}` }));
  const doubts = statuses.filter(isInDoubt).length;
  const keys = new Map(example.values.map((value) => [findingOf(value, findings), value.key]));
  const line = (tone, text, key) => element("p", { class: tone, "data-key": key }, text);
  fill("findings",
    view?.places && statuses.length && line(doubts ? "doubt" : "good",
      `${doubts || "None"} of ${statuses.length} values ${doubts > 1 ? "are" : "is"} in doubt.`),
    !findings && line("muted", "Checking…"),
    findings?.error && line("danger", `The check did not finish. ${findings.error}`),
    findings?.skipped && line("muted", `Not checked. ${findings.skipped}`),
    findings?.passed && !findings.skipped && line("good", "The check passes."),
    findings?.problems?.map((problem) => line("danger", problem.message, keys.get(problem))),
    findings?.notes?.map((note) => line("doubt", note)));
}

export function drawFocus(at, status) {
  byId("values").querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  lines[at]?.setAttribute("aria-selected", "true");
  lines[at]?.scrollIntoView({ block: "nearest" });
  byId("where").className = status?.tone ?? "";
  fill("where", status?.sentence, status?.quote && element("q", { dir: "auto" }, status.quote));
}
