"""Uploads a dataset to the Hugging Face Hub, and proves that it comes back the same."""

import tempfile
from pathlib import Path

from huggingface_hub import HfApi

from bananalyze.catalog.huggingface import layout
from bananalyze.catalog.huggingface.export import export_dataset
from bananalyze.catalog.huggingface.hub import explained, fetch, parse_spec
from bananalyze.catalog.select import EVERYTHING
from bananalyze.errors import HarnessError, InputError
from bananalyze.files import dump_json
from bananalyze.types.example import Example


def push_dataset(examples: list[Example], spec: str, *, public: bool = False) -> str:
    """Returns the address of the uploaded revision."""
    repository, branch = parse_spec(spec)
    api = HfApi()
    with tempfile.TemporaryDirectory(prefix="bananalyze-push-") as folder:
        export_dataset(examples, Path(folder), name=repository)
        with explained(f"hf://{repository}"):
            existed = api.repo_exists(repository, repo_type="dataset")
            # Even a repository that is meant to be public stays private until it has been verified.
            api.create_repo(repository, repo_type="dataset", private=True, exist_ok=True)
            is_private = _require_usable(api, repository, public)
            if public and is_private and existed:
                _require_no_history(api, repository)
            if branch:
                api.create_branch(repository, branch=branch, repo_type="dataset", exist_ok=True)
            commit = api.upload_folder(
                repo_id=repository,
                repo_type="dataset",
                revision=branch,
                folder_path=folder,
                commit_message=f"Publish {len(examples)} examples",
                delete_patterns=[layout.intent_file("*"), layout.SNAPSHOTS, layout.BODIES],
            )
    address = f"hf://{repository}@{commit.oid}"
    loaded = fetch(address, EVERYTHING, archives=True).examples
    if _contents(loaded) != _contents(examples):
        raise HarnessError(f"{address}: the examples that came back differ from those sent.")
    if public and is_private:
        with explained(f"hf://{repository}"):
            api.update_repo_settings(repository, repo_type="dataset", private=False)
    return address


def _require_usable(api: HfApi, repository: str, public: bool) -> bool:
    """Whether the repository is private."""
    info = api.dataset_info(repository)
    if not info.private and not public:
        raise InputError(
            f"hf://{repository} is public, so nothing was uploaded. Add --public to publish there."
        )
    files = {file.rfilename for file in info.siblings or ()}
    if layout.MANIFEST not in files and files - {".gitattributes", layout.CARD}:
        raise InputError(
            f"hf://{repository} holds another dataset, so nothing was uploaded. Choose a new name."
        )
    return bool(info.private)


def _require_no_history(api: HfApi, repository: str) -> None:
    """A public repository shows every commit, on every branch, tag and pull request."""
    info = api.dataset_info(repository)
    if {file.rfilename for file in info.siblings or ()} <= {".gitattributes"}:
        refs = api.list_repo_refs(repository, repo_type="dataset", include_pull_requests=True)
        heads = {
            ref.target_commit for ref in refs.branches + refs.tags + (refs.pull_requests or [])
        }
        if heads <= {info.sha} and len(api.list_repo_commits(repository, repo_type="dataset")) <= 1:
            return
    raise InputError(
        f"hf://{repository} is private, and --public would publish its earlier commits too, with "
        "any example that was removed since. Nothing was uploaded. Push to a new name with "
        "--public. If the whole history may be seen, make the repository public in its settings "
        "on the Hub, and push again."
    )


def _contents(examples: list[Example]) -> list[object]:
    # As text, 1 differs from 1.0 and NaN equals itself.
    return [{key: dump_json(value) for key, value in item.to_record().items()} for item in examples]
