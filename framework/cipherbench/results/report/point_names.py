"""Names every point of a plot of speed against size."""

from __future__ import annotations

import pandas as pd

from cipherbench.results.analysis.frame import ranks
from cipherbench.results.analysis.published import names_with_ciphers
from cipherbench.results.report.notes import letters

MOST_NAMES = 8  # in a panel; more points than these are numbered


def name_points(panel: pd.DataFrame, chart: pd.DataFrame) -> tuple[pd.Series[str], list[str]]:
    """Returns the text at each of the panel's points, and the lines of a key to them.

    Among many points, a number stands for the variant and a letter for its flags and compiler. Both
    are the same in every panel of the chart.
    """
    cited, ours = chart["related"], chart[~chart["related"]]
    builds = pd.Series("", chart.index, object)
    for field in ("compiler", "flags"):
        if (ours.groupby("place")[field].nunique() > 1).any():
            builds = (builds + " " + chart[field].mask(cited, "")).str.strip()
    params = (" " + chart["params"]).str.rstrip()
    theirs = names_with_ciphers(chart)
    variants = (chart["variant"] + params).mask(
        cited, theirs + params + " [" + chart["source"] + "]"
    )
    if len(panel) <= MOST_NAMES:
        techniques = chart["variant"].map(lambda name: name.split("/", 1)[-1]) + params
        return (techniques.mask(cited, variants) + " " + builds).str.strip()[panel.index], []
    numbers = (ranks(cited.map(str) + variants) + 1).map(str)[panel.index]
    signs = (ranks(builds, [""]) - 1).map(lambda at: letters(at) if at >= 0 else "")[panel.index]
    key = [
        *(numbers + " " + variants[panel.index]),
        *(signs + " " + builds[panel.index])[signs != ""],
    ]
    return numbers + signs, list(dict.fromkeys(key))
