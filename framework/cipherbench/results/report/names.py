"""Display names: `AES-128 (ttable)` for `aes-128/ttable`, or whatever the user chooses."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from cipherbench.errors import CipherbenchError, suggest
from cipherbench.textfile import read_toml

_FELICS_FOLDER = re.compile(r"((.+)_(\d+)_(\d+))_(v\d+)")
_WORD = re.compile(r"[^\s,;:()]*[^\s,;:().]")


@functools.cache
def _usual_names() -> dict[str, str]:
    return dict(read_toml(Path(__file__).with_name("names.toml")))


class Names:
    """Renames the variants, ciphers and platforms in a text. `chosen` are the user's names."""

    def __init__(self, variants: Iterable[str] = (), chosen: Mapping[str, str] | None = None):
        self._variants = set(variants)
        self._techniques = {name.partition("/")[2] for name in self._variants}
        self._chosen = dict(chosen or {})

    def in_text(self, text: str, *, for_paper: bool = True) -> str:
        """Returns the text with display names. Unless `for_paper`, only the user's apply."""
        if text in self._chosen or not (for_paper or self._chosen):
            return self._chosen.get(text, text)
        return _WORD.sub(lambda word: self._name(word[0], for_paper), text)

    def check_used(self, texts: Iterable[str]) -> None:
        """Raises if one of the user's names is for nothing in the texts."""
        texts = set(texts)
        words = {word for text in texts for word in _WORD.findall(text)}
        known = texts | words | {part for word in words for part in self._parts(word)}
        for name in self._chosen.keys() - known:
            raise CipherbenchError(
                f"there is no '{name}' here to give another name. {suggest(name, sorted(words))}"
            )

    def _parts(self, word: str) -> tuple[str, ...]:
        """Returns a variant's cipher and technique, or nothing for another word."""
        if felics := _FELICS_FOLDER.fullmatch(word):
            return felics[1], felics[5]
        return tuple(word.split("/", 1)) if word in self._variants and "/" in word else ()

    def _name(self, word: str, for_paper: bool) -> str:
        if word in self._chosen:
            return self._chosen[word]
        parts = self._parts(word)
        if not for_paper and not self._chosen.keys() & parts:
            return word
        if not parts:
            usual = word.replace("_", " ") if word in self._techniques else word
            return _usual_names().get(word, usual)
        cipher, technique = parts
        felics = _FELICS_FOLDER.fullmatch(word)
        plain = f"{felics[2]}-{felics[3]}/{felics[4]}" if felics else cipher
        cipher = self._chosen.get(cipher) or _usual_names().get(cipher, plain)
        return f"{cipher} ({self._chosen.get(technique) or technique.replace('_', ' ')})"
