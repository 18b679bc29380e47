"""Takes expected answers from an agent's run. They count as unreviewed until confirmed."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from bananalyze.capture.candidate import has_no_answer, is_confirmed, tagged
from bananalyze.catalog.edit import edit_examples
from bananalyze.errors import InputError
from bananalyze.grading.json_match import best_option
from bananalyze.storage.folder import RunFolder
from bananalyze.types.example import Eval, Example
from bananalyze.types.records import MAX_NESTING, Record, nests_deeper_than
from bananalyze.types.result import Result


@dataclass(slots=True)
class Drafts:
    answers: dict[str, Any] = field(default_factory=dict)
    disputed: list[str] = field(default_factory=list)
    """Those whose attempts gave different answers."""
    overwritten: list[str] = field(default_factory=list)
    """Those that had another answer before."""
    agreed: list[str] = field(default_factory=list)
    """Those whose stored answer the agent gave too."""
    protected: list[str] = field(default_factory=list)
    """Those whose confirmed answer stays."""
    unanswered: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Those for which the run has no answer to take, by the reason."""


def choose_drafts(run: RunFolder, examples: Sequence[Example], *, replace: bool) -> Drafts:
    asked, results, drafts = run.examples(), defaultdict(list), Drafts()
    for result in run.results():
        results[result.id].append(result)
    if not any(example.id in results for example in examples):
        raise InputError(f"{run.path}: the run has a result for none of these examples.")
    for example in (item for item in examples if item.id in results):
        answers = [
            answer
            for result in results[example.id]
            if (answer := _answer_of(result, example)) is not None
        ]
        if is_confirmed(example.to_record()) and not replace:
            drafts.protected.append(example.id)
        elif reason := _why_not(example, asked.get(example.id), answers):
            drafts.unanswered[reason].append(example.id)
        else:
            votes = Counter(json.dumps(answer, sort_keys=True) for answer in answers)
            best = max(answers, key=lambda answer: votes[json.dumps(answer, sort_keys=True)])
            checks = [check for check in example.evals if check.type == "json_match"]
            if checks and all(best_option(check, best, example)[1].passed for check in checks):
                drafts.agreed.append(example.id)
                continue
            drafts.answers[example.id] = best
            drafts.overwritten += [example.id] if checks else []
            drafts.disputed += [example.id] if len(votes) > 1 else []
    return drafts


def store_drafts(dataset: Path, drafts: Drafts, *, replace: bool) -> None:
    def with_answer(answer: Any, record: Record) -> Record:
        if is_confirmed(record) and not replace:
            raise InputError(f'"{record["id"]}" has been confirmed meanwhile. Nothing was changed.')
        checks = [] if has_no_answer(record) else record.get("evals") or []
        old = [check for check in checks if check.get("type", "json_match") == "json_match"]
        # Other accepted answers and ungraded paths were about the old answer.
        kept = {key: check[key] for check in old for key in ("ordered", "params") if key in check}
        new = {"type": "json_match", "expected": answer, **kept}
        evals = [new, *(check for check in checks if check not in old)]
        return tagged(record | {"evals": evals}, is_unreviewed=True)

    edits = {name: partial(with_answer, answer) for name, answer in drafts.answers.items()}
    if edits:
        edit_examples(dataset, edits)


def _answer_of(result: Result, example: Example) -> Any:
    """None where the episode did not end well, or its answer holds no value."""
    answer = result.answer
    if result.status in ("error", "timeout"):
        return None
    if isinstance(answer, str) and answer.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            answer = json.loads(answer, parse_constant=str)
    if answer is None or nests_deeper_than(answer, MAX_NESTING - 3):
        return None
    return None if best_option(Eval(expected=answer), None, example)[1].passed else answer


def _why_not(example: Example, asked: Example | None, answers: list[Any]) -> str | None:
    question = {"url", "goal", "type", "schema_"}
    if example.source == "site":
        return "they are graded by a site's state"
    if not asked or asked.model_dump(include=question) != example.model_dump(include=question):
        return "their address, goal or schema has changed since the run"
    return None if answers else "the agent gave no answer, or an empty one"
