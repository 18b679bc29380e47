"""A dataset that has been loaded, and its name."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from bananalyze.catalog.select import Selection
from bananalyze.catalog.version import Version
from bananalyze.errors import InputError
from bananalyze.types.example import Example

DatasetSpec = str | os.PathLike[str] | None


@dataclass
class Dataset:
    name: str
    revision: str | None
    folder: Path | None
    examples: list[Example]
    location: str | None = None
    """What finds it again from any working folder. None is the bundled dataset."""
    task_graders: list[str] | None = None
    """The graders that have replaced each task's own."""
    has_archives: bool = True
    """False where a Hugging Face dataset was loaded without its snapshots."""
    version: Version | None = field(default=None, repr=False, compare=False)


def dataset_of(examples: list[Example], selection: Selection) -> Dataset:
    """The chosen ones of examples that a caller has loaded or built."""
    folders = {example.folder for example in examples}
    folder = folders.pop() if len(folders) == 1 else None
    name = name_of(folder) if folder else "the given examples"
    if twice := [key for key, count in Counter(item.id for item in examples).items() if count > 1]:
        raise InputError(f'{name}: duplicate id "{twice[0]}".')
    chosen = selection.choose(examples, name)
    return Dataset(
        name, None, folder, chosen, str(folder) if folder else None, version=Version(examples)
    )


def name_of(dataset: DatasetSpec) -> str:
    return "bundled" if dataset in (None, bundled_folder()) else str(dataset)


def bundled_folder() -> Path:
    package = Path(__file__).resolve().parent.parent
    return package / "bundled" if (package / "bundled").is_dir() else package.parent
