"""The mean time of an episode, which for an agent that only reads HTML is a few milliseconds."""

from bananalyze.report.text import wording


def mean_time(milliseconds: float | None) -> str:
    if milliseconds is not None and milliseconds < 999.5:
        return f"{milliseconds:.3g} ms"
    return wording.duration(milliseconds)
