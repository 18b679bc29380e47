// What is known of a value: a word for its chip, a tone, and a sentence.

const PLACES = {
  shown: ["found", "good", "It is highlighted below."],
  address: ["in the URL", "good", "It is in the page's address:"],
  attribute: ["attribute", "", "It is not shown as text, but is in an attribute:"],
  page: ["other page", "", "It is on another page of the snapshot."],
  data: ["in data", "", "The first page does not show it, but it is in the response from"],
  uncovered: ["uncovered", "", "The page hides it at first. It has been uncovered for this picture."],
  hidden: ["hidden", "doubt", "It is in the page, but the picture does not show it."],
  apart: ["other row", "doubt", "It was found only in another row of the page."],
  partly: ["in part", "bad", "This part of it was not found:"],
};

const status = (word, tone, sentence, quote = "") => ({ word, tone, sentence, quote });

export const findingOf = (value, findings) =>
  findings?.problems?.find((one) => one.kind === "value" && one.path === value.finding_path &&
    (value.is_text ? one.value === value.text : one.value === Number(value.text)));

// `view` and `findings` are undefined until they arrive. `place` is the best one known.
export function statusOf(value, place, { example, view, findings }) {
  if (!value.is_graded) return status("not graded", "", "Any answer passes for this value.");
  if (!value.is_sought) return status("", "", "This kind of value is not looked for in the page.");
  if (!view || view.error) return status("", "", "");
  const isMissing = findingOf(value, findings);
  if (place && !isMissing) {
    const [word, usualTone, sentence] = PLACES[place.how];
    const tone = value.is_derived && usualTone === "bad" ? "" : place.is_alone ? "doubt" : usualTone;
    const more = place.spots.length > 1 ? " Press o for the other places that hold it." : "";
    return status(word, tone, sentence + (place.how === "data" ? ` ${place.url}` : more), place.context);
  }
  if (value.is_derived) return status("derived", "", "The example says that the page implies it.");
  if (place?.how === "partly") return status(...PLACES.partly, place.context);
  // Of several accepted values or answers, check is content with one.
  if (value.alternatives.length && !isMissing)
    return status("not found", "doubt", "It was not found, but the check accepts other values too.");
  const isVouchedFor = findings?.problems && !findings.skipped && !isMissing &&
    example.checks[value.check].answers.length === 1 && !findings.problems.some((one) => one.kind === "snapshot");
  if (isVouchedFor)
    return status("not shown", "doubt", "No place for it was found. The check finds it in the snapshot's source or data.");
  return status("not found", "bad", "It was not found in the snapshot.");
}

export const isInDoubt = ({ tone }) => tone === "bad" || tone === "doubt";
