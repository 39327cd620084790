import contextlib
import json

import pytest

from support.virtual.boards import VirtualBoard


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + " }"
    return json.dumps(value)


class Lab(contextlib.ExitStack):
    """A workspace whose boards.toml names virtual boards."""

    def __init__(self, workspace):
        super().__init__()
        self.workspace = workspace
        self.boards = {}

    def add(self, name, *arguments, kind=VirtualBoard, **entry):
        probe = {"probe": False} if entry.pop("probe", True) is False else {}
        board = kind(self.workspace.path / f"board {name}", *arguments, **probe)
        board.entry |= entry
        self.boards[name] = self.enter_context(board)
        return board

    def save(self):
        lines = []
        for name, board in self.boards.items():
            lines += [f"[{name}]", *(f"{k} = {toml(v)}" for k, v in board.entry.items())]
        self.workspace.write("boards.toml", "\n".join(lines))

    def cli(self, *arguments, **options):
        self.save()
        return self.workspace.cli(*arguments, **{"timeout": 120, **options})

    def run(self, *arguments, **options):
        """A small cell, unless the arguments add more."""
        small = ("speck-64-128/ref", "-s", "block", "-j", "1", "--format", "json")
        return self.cli("run", *small, *arguments, **options)


@pytest.fixture
def lab(workspace):
    with Lab(workspace) as lab:
        yield lab
