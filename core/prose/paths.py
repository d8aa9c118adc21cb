"""Finding a repository's files in prose, whatever characters their names have."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice

from guildboard.core.base.text import URL

_MOST_ENDS = 500
_LONGEST = 300
_END = re.compile(
    r"(\.[A-Za-z]\w{0,15}|/[\w-]{1,99}|\w(?=:\d))(?![\w/-]|\.\w)(?:(?::|#L)(\d{1,7}))?", re.ASCII
)
# Japanese touches a path with no space, so any of its characters may come before one.
_START = re.compile(r"""(?<![^\s`'"(\[<*,:;=\u3000-\u9fff\uff00-\uffef])(?:\./)?""")


class FileNames:
    def __init__(self, paths: Iterable[str], homes: Sequence[str]) -> None:
        """`homes` are the folders in which the repository is checked out."""
        self._homes = tuple(f"{each}/" for each in homes)
        self._by_name: dict[str, dict[str, str]] = {}
        for path in paths:
            composed = unicodedata.normalize("NFC", path)
            self._by_name.setdefault(composed.rpartition("/")[2], {})[composed] = path

    def find(self, before: str) -> str | None:
        """The file whose path, or a unique ending of it, is the longest ending of this text."""
        for start in _START.finditer(before):
            written = before[start.end() :]
            paths = self._by_name.get(written.rpartition("/")[2], {})
            if written.startswith(("/", "~/")):
                found = [each for each in paths if self._is_at(os.path.expanduser(written), each)]
                found = sorted(found, key=len)[-1:]
            elif written in paths:
                found = [written]
            else:
                found = [each for each in paths if each.endswith(f"/{written}")]
            if found:
                return paths[found[0]] if len(found) == 1 else None
        return None

    def _is_at(self, absolute: str, path: str) -> bool:
        """Under a folder that we do not know, a bare file name could be anyone's."""
        return absolute.endswith(f"/{path}") and ("/" in path or absolute.removesuffix(path) in self._homes)


def path_ends(text: str) -> list[tuple[str, int]]:
    """Each place where a path may end: its line up to there, and the line number after it, or 0."""
    text = unicodedata.normalize("NFC", URL.sub(" ", text))
    ends = islice(_END.finditer(text), _MOST_ENDS)
    found = [(text[max(0, end.start() - _LONGEST) : end.end(1)], int(end[2] or 0)) for end in ends]
    return list(dict.fromkeys((before.rpartition("\n")[2], line) for before, line in found))
