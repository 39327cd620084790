"""Puts a label beside each point of a plot, where it covers the least."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

_DIRECTIONS = ((1, 1), (-1, -1), (1, -1), (-1, 1), (1, 0), (-1, 0), (0, 1), (0, -1))
_DISTANCES = (4, 8, 14, 21, 29, 38)  # in points; beyond the first, a line leads to the label
_SIDES = np.array(_DIRECTIONS * len(_DISTANCES))
_OFFSETS = _SIDES / np.hypot(*_SIDES.T)[:, None] * np.repeat(_DISTANCES, len(_DIRECTIONS))[:, None]
_DOT_RADIUS = 2
_LEADER = {"arrowstyle": "-", "linewidth": 0.3, "shrinkA": 0, "shrinkB": 2, "color": "#555555"}


def place_labels(axes: Axes, labels: Mapping[tuple[float, float], str]) -> None:
    """The axes must be laid out already, with the front's staircase as their last line.

    Boxes are rows of left, bottom, right and top.
    """
    assert axes.figure
    pixels = axes.figure.dpi / 72
    dots = axes.transData.transform(list(labels)) / pixels
    stairs = axes.transData.transform(axes.lines[-1].get_path().vertices) / pixels
    ends = np.stack([stairs[:-1], stairs[1:]])
    taken = np.vstack(
        [
            np.hstack([dots - _DOT_RADIUS, dots + _DOT_RADIUS]),
            np.hstack([ends.min(axis=0) - 0.3, ends.max(axis=0) + 0.3]),
        ]
    )
    frame = np.array(axes.bbox.extents) / pixels + (0, 0, 4, 4)
    for (point, label), dot in zip(labels.items(), dots, strict=True):
        text = axes.annotate(label, point, (0, 0), textcoords="offset points", fontsize=6, zorder=4)
        size = np.array(text.get_window_extent().size) / pixels
        corners = dot + _OFFSETS + (_SIDES - 1) / 2 * size
        boxes = np.hstack([corners - 0.3, corners + size + 0.3])
        overlap = np.minimum(boxes[:, None, 2:], taken[:, 2:]) - np.maximum(
            boxes[:, None, :2], taken[:, :2]
        )
        covered = overlap.clip(0).prod(axis=2).sum(axis=1)
        outside = (boxes[:, :2] < frame[:2]).any(axis=1) | (boxes[:, 2:] > frame[2:]).any(axis=1)
        best = int(np.argmin(10 * covered + 1000 * outside + np.hypot(*_OFFSETS.T)))
        taken = np.vstack([taken, boxes[best]])
        position = (_OFFSETS[best, 0], corners[best, 1] - dot[1])
        text.set(position=position, ha=("center", "left", "right")[_SIDES[best, 0]], va="bottom")
        if best >= len(_DIRECTIONS):
            offset = tuple(_OFFSETS[best])
            axes.annotate("", point, offset, textcoords="offset points", arrowprops=_LEADER)
