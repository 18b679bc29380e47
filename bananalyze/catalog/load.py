"""Finds a dataset by its name, and loads the chosen examples."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from bananalyze.catalog.dataset import Dataset, DatasetSpec, bundled_folder, name_of
from bananalyze.catalog.huggingface.exported import is_exported, load_exported
from bananalyze.catalog.local import examples_from, read_examples
from bananalyze.catalog.real_sets import REAL_SETS, commit_of, upstream_folder
from bananalyze.catalog.select import EVERYTHING, Selection
from bananalyze.catalog.tasks import with_graders
from bananalyze.catalog.version import BUNDLED_NUMBER, Version
from bananalyze.errors import InputError
from bananalyze.files import any_case
from bananalyze.sites.interactive.catalog import interactive_records
from bananalyze.types.example import Example
from bananalyze.types.records import normalise_intent


def load_examples(dataset: DatasetSpec = None, **filters: Any) -> list[Example]:
    """The examples of a dataset, by default the bundled one. Filters are named as the flags are."""
    return load_dataset(dataset, Selection.of(**filters)).examples


def load_dataset(
    dataset: DatasetSpec = None, selection: Selection = EVERYTHING, *, archives: bool = True
) -> Dataset:
    """With `archives` off, a Hugging Face dataset's snapshots are not fetched or unpacked."""
    if dataset is None:
        return _load_bundled(selection)
    if (spec := os.fspath(dataset)).startswith("hf://"):
        from bananalyze.catalog.huggingface.hub import fetch  # huggingface_hub is slow to import.

        return replace(
            fetch(spec, selection, archives=archives), location=spec, has_archives=archives
        )
    path = Path(os.path.expanduser(spec))  # noqa: PTH111 (it never raises)
    if is_exported(path) and not any_case(path, "examples.json").exists():
        exported = load_exported(path, selection, archives=archives)
        return replace(exported, location=str(path.resolve()), has_archives=archives)
    name, revision = name_of(dataset), None
    if dataset in REAL_SETS and not any_case(path, "examples.json").is_file():
        path = upstream_folder(name)
        if not (path / "examples.json").is_file():
            raise InputError(f'The set "{name}" is not here yet. Run: bananalyze download {name}')
        revision = commit_of(path)
    file = _examples_file(path, name, selection.test)
    examples = read_examples(file)
    is_bundled = file.resolve() == bundled_folder() / "examples.json"
    version = Version(examples, number=BUNDLED_NUMBER if is_bundled else None)
    chosen = selection.choose(examples, name)
    return Dataset(name, revision, file.parent, chosen, str(file), version=version)


def replace_graders(dataset: Dataset, names: list[str] | None) -> Dataset:
    """The dataset with these graders, if any are named, in place of each task's own."""
    if not names:
        return dataset
    return replace(dataset, examples=with_graders(dataset.examples, names), task_graders=names)


def _load_bundled(selection: Selection) -> Dataset:
    name, folder = name_of(None), bundled_folder()
    examples = read_examples(_examples_file(folder, name, selection.test))
    # The interactive tasks are code, which the version of bananalyze names.
    version = Version(list(examples), number=BUNDLED_NUMBER)
    if _asks_for_interactive(selection, examples):
        examples += examples_from(interactive_records(), "the interactive tasks", folder)
    return Dataset(name, None, folder, selection.choose(examples, name), version=version)


def _examples_file(path: Path, name: str, test: bool) -> Path:
    if not path.exists():
        raise InputError(f"{path}: there is no such dataset folder or file.")
    if path.is_dir() or test:
        folder = path if path.is_dir() else path.parent
        path = any_case(folder, "test_examples.json" if test else "examples.json")
        if not path.is_file():
            raise InputError(f"{name}: this dataset has no {path.name}.")
    return path.absolute()


def _asks_for_interactive(selection: Selection, bundled: list[Example]) -> bool:
    named = {*selection.ids, *(selection.among or ())}
    return (
        "interactive" in map(normalise_intent, selection.intent)
        or "site" in selection.source
        or not named <= {example.id for example in bundled}
    )
