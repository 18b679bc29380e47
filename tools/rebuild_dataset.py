"""Records the bundled examples again. Contributed examples and their snapshots stay as they are.

Usage: python tools/rebuild_dataset.py [--dataset DIR] [--tags TAG] [SITE ...]
"""

import argparse
import sys
from pathlib import Path

from bananalyze.capture.generate import generate
from bananalyze.errors import HarnessError, InputError
from bananalyze.sites.extraction.catalog import BUNDLED_SEED


def main() -> None:
    parser = argparse.ArgumentParser(description="Record the bundled examples again.")
    parser.add_argument("sites", nargs="*", metavar="SITE", help="only these sites")
    parser.add_argument("--dataset", type=Path, default=Path(__file__).resolve().parent.parent)
    parser.add_argument("--tags", action="append", default=[], help="only examples with these")
    arguments = parser.parse_args()
    try:
        examples = generate(
            arguments.dataset,
            BUNDLED_SEED,
            sites=arguments.sites,
            tags=arguments.tags,
            replace=True,
            on_progress=lambda done, total: print(f"{done}/{total}", end="\r", flush=True),
        )
    except (InputError, HarnessError) as error:
        sys.exit(str(error))
    print(f"Recorded {len(examples)} examples in {arguments.dataset}.")


if __name__ == "__main__":
    main()
