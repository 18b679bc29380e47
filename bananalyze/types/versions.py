"""The version of each stored format."""

from bananalyze.errors import InputError

EXAMPLE_FORMAT = 1
RUN_FORMAT = 1
EPISODE_FORMAT = 1
SESSIONS_FORMAT = 1
HAR_FORMAT = 1
CONFIG_FORMAT = 1
EXPORT_FORMAT = 2
IMPORT_REPORT_FORMAT = 1
REPLIES_FORMAT = 1
SUMMARY_FORMAT = 1
AUDIT_FORMAT = 1
CONDUCT_FORMAT = 1


def require_readable(found: object, newest: int, source: str) -> None:
    """Refuse what a later release wrote, rather than misread it."""
    if type(found) is not int or found < 1:
        raise InputError(f'{source}: "format_version" is {found!r}, not a version number.')
    if found > newest:
        raise InputError(
            f"{source}: format version {found} is newer than this release reads ({newest}). "
            "Upgrade bananalyze."
        )
