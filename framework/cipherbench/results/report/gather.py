"""Gathers the rows that a request asks for: the user's results, and related work."""

from __future__ import annotations

import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.resources import manual_page
from cipherbench.results.analysis import published
from cipherbench.results.analysis.frame import combine, rows, warn
from cipherbench.results.analysis.selection import matches, select
from cipherbench.results.phrases import listed
from cipherbench.results.report.spec import Request


def gather(frame: pd.DataFrame, asked: Request) -> pd.DataFrame:
    """The selected rows. `related` marks the published ones that stand beside the user's own."""
    request = asked.resolved()
    cited = frame["clock"] == "published"
    if cited.all() and not request.published and not request.against:
        cited = ~cited  # published figures alone are the subject, and no related work
    own, figures = (frame[~cited], frame[cited]) if cited.any() else (frame, frame.iloc[:0])
    named = frame.iloc[:0]
    if isinstance(request.published, list):
        named = published.from_sources(published.bundled_figures(), request.published)
    # A name that the user typed must match something. A preset's need not.
    _select(combine([frame, named]), asked, strict=True)
    own = _select(own, request, strict=False)
    related = [_beside(combine([figures, named]), own, request, narrowed=bool(asked.variants))]
    shipped = [published.rivals(own, request.against)] if request.against else []
    if request.published is True:
        shipped.append(published.related(published.bundled_figures(), own))
    if shipped:
        both = pd.concat(shipped)
        related.append(both[~both.index.duplicated()])
    beside = published.in_our_terms(combine(related), own)
    found = combine([own.assign(related=False), beside.assign(related=True)])
    if found.empty:
        preset = f" for the preset {asked.preset}" if asked.preset else ""
        held = ", ".join(sorted(frame["scenario"].unique()))
        raise CipherbenchError(
            f"no result matches all that was asked{preset}. "
            + (f"The results hold the scenarios {held}." if held else "They hold no record.")
        )
    if asked.published is True and all(each.empty for each in shipped):
        _say_what_ships(own, quietly=bool(found["related"].any()))
    return found


def _say_what_ships(own: pd.DataFrame, *, quietly: bool) -> None:
    """`quietly`: the user has figures of their own, and needs only to hear of more."""
    others = published.related(published.bundled_figures(), own, any_cipher=True)
    hint = f"{manual_page('related-work')} tells how to add your own."
    if not others.empty:
        hint = f"For other ciphers, add --against with any of: {listed(others['cipher'], 8)}."
    elif quietly:
        return
    warn(
        "no published figure that ships is for the same cipher, scenario and processor as these "
        f"results. {hint}"
    )


def _select(frame: pd.DataFrame, request: Request, *, strict: bool) -> pd.DataFrame:
    return select(
        frame,
        variants=request.variants,
        scenarios=request.scenarios,
        platforms=request.platforms,
        flags=request.flags,
        where=request.where,
        strict=strict,
    )


def _beside(
    figures: pd.DataFrame, own: pd.DataFrame, request: Request, *, narrowed: bool
) -> pd.DataFrame:
    """Filters name our variants, flags and platforms, so they reach others' figures loosely."""
    by_params = [each for each in request.where if each.startswith("params.")]
    figures = select(figures, scenarios=request.scenarios, where=by_params, strict=False)
    if request.platforms:
        like = figures["compares_with"].str.split(" ").explode()
        figures = figures[
            matches(figures["platform"], request.platforms)
            | matches(like, request.platforms).groupby(level=0).any()
        ]
    if narrowed:
        ours = rows(own[published.CIPHER].drop_duplicates())
        same = [
            any(published.same_cipher(figure, row) for row in ours)
            for figure in rows(figures, published.CIPHER)
        ]
        named = select(figures, variants=request.variants, strict=False).index
        figures = figures[pd.Series(same, figures.index, bool) | figures.index.isin(named)]
    return figures
