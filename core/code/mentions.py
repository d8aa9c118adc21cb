"""How a record's texts name code. Word boundaries are ASCII, since Japanese touches a name with no space."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from guildboard.core.records.base import texts
from guildboard.core.store.opened import Opened
from guildboard.core.text import URL

_MOST_OF_A_KIND = 200
_QUOTES = r"""[\s:`'"「]{1,4}"""
_HASH = re.compile(rf"(\bcommits?{_QUOTES})?(?<![\w-])([0-9a-f]{{7,64}})(?![\w-])", re.ASCII | re.IGNORECASE)
_PULL = re.compile(r"\b(?:PR|pull request) ?#(\d{1,9})(?!\d)", re.ASCII | re.IGNORECASE)
_PULL_URL = re.compile(r"/([\w.-]{1,100})/pulls?/(\d{1,9})(?!\d)", re.ASCII)
_NAME = re.compile(rf"(\bbranch{_QUOTES})?([\w./@+-]{{1,400}})(?::(\d{{1,7}}))?", re.ASCII | re.IGNORECASE)
_SHOWN_COMMIT = re.compile(r"\n?\(at commit ([0-9a-f]{7,64})\)\s*\Z")


class CodeMentions(NamedTuple):
    hashes: dict[str, bool]
    """Each with whether it is called a commit."""
    pulls: dict[int, str]
    """Each with the name of its repository, where a URL gives that."""
    branches: list[str]
    paths: list[tuple[str, int]]
    """Each with its line, or 0."""


def with_commit(comment: str, commit: str) -> str:
    """A verdict ends with the commit that it was given on."""
    return f"{split_commit(comment)[0]}\n(at commit {commit[:10]})"


def split_commit(comment: str) -> tuple[str, str]:
    found = _SHOWN_COMMIT.search(comment[-100:])
    return (comment[: -len(found[0])], found[1]) if found else (comment, "")


def mentions_in(opened: Opened) -> CodeMentions:
    """A finding has its own texts and its review's target."""
    said = texts(opened.content) if opened.content else []
    target = getattr(opened.record, "target", None) or ""
    if not isinstance(target, str):
        prefix = {"commit": "commit ", "pr": "PR #"}.get(target.type, "")
        target, said = target.ref, [prefix + target.ref.removeprefix("#"), target.ref, *said]
    return _mentions(said, [each.strip() for each in target.split(",")])


def _mentions(said: Iterable[str], targets: list[str]) -> CodeMentions:
    text = "\n".join(split_commit(each)[0] for each in said)
    pulls = {int(number): "" for number in _PULL.findall(text)}
    pulls |= {int(number): name for url in URL.findall(text) for name, number in _PULL_URL.findall(url)}
    hashes: dict[str, bool] = {}
    for called, digits in _HASH.findall(text):
        hashes[digits.lower()] = bool(called) or hashes.get(digits.lower(), False)

    branches = []
    paths = [(each, 0) for each in targets if each]
    for called, word, line in _NAME.findall(URL.sub(" ", text)):
        name = word.rstrip("./-").removeprefix("./")
        if called or "/" in name:
            branches.append(name)
        if line or "/" in name or re.search(r"\.[A-Za-z]", name):
            paths.append((name, int(line or 0)))
    return CodeMentions(
        dict([*hashes.items()][:_MOST_OF_A_KIND]),
        dict([*pulls.items()][:_MOST_OF_A_KIND]),
        [*dict.fromkeys(branches)],
        [*dict.fromkeys(paths)][: 10 * _MOST_OF_A_KIND],
    )
