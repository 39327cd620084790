"""A place is a platform in one set-up. Only figures from one place compete with each other."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import pandas as pd

from cipherbench.results.analysis.frame import Row, rows, unpair
from cipherbench.results.clocks import INSTEAD_OF_CYCLES

SET_UP = ["platform", "settings", "clock", "provenance.host", "provenance.cpu"]


def with_places(
    frame: pd.DataFrame, shown: Collection[str] = (), *, cited_apart: bool = False
) -> pd.DataFrame:
    """Adds `place`: the platform's name, and whatever tells its set-ups in `frame` apart.

    Fields named in `shown`, such as `settings.wait_states`, are already visible and left out.
    Published figures share the place of ours if that is unambiguous, unless `cited_apart`.
    """
    number = frame.groupby(SET_UP, sort=False).ngroup()
    set_ups = rows(frame[~number.duplicated()], SET_UP)
    peers: dict[tuple[str, bool], list[Row]] = {}
    for each in set_ups:
        peers.setdefault((each["platform"], each["clock"] == "published"), []).append(each)
    names = []
    for each in set_ups:
        cited = each["clock"] == "published"
        details = _details(each, peers[each["platform"], cited], shown)
        ours = peers.get((each["platform"], False), [])
        if cited and ours and (cited_apart or any(_details(one, ours, shown) for one in ours)):
            details.append("published")
        names.append(each["platform"] + (f" ({', '.join(details)})" if details else ""))
    return frame.assign(place=number.map(dict(enumerate(names))).astype(object))


def with_processors(frame: pd.DataFrame) -> pd.DataFrame:
    """Adds `processor`: the row's place, or for a published board the place of ours like it."""
    ours = frame[frame["clock"] != "published"]
    places = ours.groupby("platform")["place"].unique()
    only = {platform: each[0] for platform, each in places.items() if len(each) == 1}
    like = frame["compares_with"].map(
        lambda names: next((only[name] for name in names.split() if name in only), "")
    )
    stays = (like == "") | frame["platform"].isin(ours["platform"])
    return frame.assign(processor=frame["place"].where(stays, like))


def _details(set_up: Row, peers: Sequence[Row], shown: Collection[str]) -> list[str]:
    if not set_up["clock"]:  # a failed cell stands where it would have, had it run
        alike = [peer for peer in peers if peer["clock"] and peer["settings"] == set_up["settings"]]
        set_up = alike[0] if len(alike) == 1 else set_up
    settings = [unpair(text) for text in {peer["settings"] for peer in peers}]
    details = [
        f"{name}={value}"
        for name, value in unpair(set_up["settings"]).items()
        if any(other.get(name) != value for other in settings)
        and not {"settings", f"settings.{name}"} & set(shown)
    ]

    def varies(field: str) -> bool:
        return field not in shown and len({peer[field] for peer in peers} - {""}) > 1

    if varies("clock") or set_up["clock"] in INSTEAD_OF_CYCLES:
        details.append(set_up["clock"])
    if machine := next(filter(varies, ("provenance.cpu", "provenance.host")), None):
        details.append(set_up[machine])
    return list(filter(None, details))
