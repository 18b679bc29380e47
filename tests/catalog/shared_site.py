"""Recordings of a site whose pages all load the same large script."""

import random

from bananalyze.archives.archive import Archive, Exchange
from bananalyze.archives.har.writer import write_har
from bananalyze.archives.load import load_archive
from bananalyze.catalog.load import load_examples
from bananalyze.catalog.snapshots import archive_path
from bananalyze.catalog.write import NewExample
from tests.catalog.small_dataset import record

URL = "https://shop.test/"
HTML = (("content-type", "text/html"),)


def script(name="app"):
    filler = random.Random(name).randbytes(30_000).hex()
    return f"/* {filler} */ document.title = '{name} ran';".encode()


def exchanges(word, scripts=("app",)):
    tags = "".join(f'<script src="/{name}.js"></script>' for name in scripts)
    kind = (("content-type", "text/javascript"),)
    return [
        Exchange(URL, headers=HTML, body=f"<h1>{word}</h1>{tags}".encode()),
        Exchange(f"{URL}more", headers=HTML, body=f"<h1>More of {word}</h1>".encode()),
        *(Exchange(f"{URL}{name}.js", headers=kind, body=script(name)) for name in scripts),
    ]


def recorded(folder, identifier, word=None, scripts=("app",), more=()):
    """An example whose answer is the word on its page."""
    word = word or identifier
    write_har(path := folder / "new.har", Archive("har", URL, [*exchanges(word, scripts), *more]))
    fields = record(identifier, source="har", url=URL, evals=[{"expected": word}])
    return NewExample(fields, path.read_bytes())


def answers(dataset):
    """By id, after making sure that each example replays the page of its own answer, whole."""
    found = {}
    for example in load_examples(dataset):
        found[example.id] = word = example.evals[0].expected
        bodies = [item.body for item in load_archive(archive_path(example)).exchanges]
        assert bodies[1:3] == [item.body for item in exchanges(word)[1:]], example.id
        assert example.har_file_path.samefile(archive_path(example))
    return found


def copies_of(body, folder):
    return sum(body[:200] in path.read_bytes() for path in folder.rglob("*") if path.is_file())
