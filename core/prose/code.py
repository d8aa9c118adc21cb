"""How a text names code. Word boundaries are ASCII, since Japanese touches a name with no space."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice, starmap
from typing import Any, NamedTuple

from guildboard.core.base.text import URL, count
from guildboard.core.kinds import DAY_AND_NUMBER

_MOST_OF_A_KIND = 200
_QUOTES = r"""[\s:`'"「]{1,4}"""
_FLAGS = re.ASCII | re.IGNORECASE
_DIGITS = r"[0-9a-f]{7,64}"
_HASH = re.compile(rf"(?<![\w-]){_DIGITS}(?:\.\.{_DIGITS})?(?![\w-])", _FLAGS)
_AS_A_COMMIT = re.compile(rf"\bcommits?{_QUOTES}\Z", _FLAGS)
_BASE_WORDS = r"\b(?:off|onto|(?:based|builds|built) on|on top of)"
_AS_A_BASE = re.compile(rf"{_BASE_WORDS}(?: [^\s,;]+){{0,3}}[\s:`'\"(@]{{1,3}}\Z", _FLAGS)
_PULL = re.compile(
    r"\b(?:PR|MR|(?:pull|merge) request) ?[#!](\d{1,9})(?!\d)|(?<![\w!])!(\d{1,9})(?!\w)", _FLAGS
)
_PULL_URL = re.compile(
    r"/([\w.-]{1,100})/(?:pulls?|pull-requests|-/merge_requests)/(\d{1,9})(?!\d)", re.ASCII
)
_AS_A_BRANCH = r"(?:\bbranch(?: is)?|\bpushed(?: to)?|ブランチ)"
_WITH_A_SLASH = r"(?<!\S)[^\s/]{0,250}/\S{1,250}"
_BRANCH = re.compile(rf"{_AS_A_BRANCH}({_QUOTES})(?=(\S{{1,250}}))|{_WITH_A_SLASH}", _FLAGS)
_NAME_ENDS = re.compile(r"""[\w/#-]*(?:\.[\w/#-]+)*""", re.ASCII)
NOTHING_TO_MERGE = "(nothing to merge)"
_SHOWN_COMMITS = re.compile(
    rf"\n?(?:(?:\(covers (\d{{1,6}}) commits?\)\n)?\(at commit ({_DIGITS}(?:, {_DIGITS}){{0,19}})\)"
    rf"|{re.escape(NOTHING_TO_MERGE)})\s*\Z"
)
_RECORD_ID = re.compile(rf"(?<!\bi-)(?<!rev-)(?<!\d){DAY_AND_NUMBER}(?!\d)", re.ASCII)


class Naming(NamedTuple):
    """The code that one text names. It is plain data, so that a row can hold it."""

    by: str
    at: float
    branches: tuple[str, ...]
    """The words that may hold a branch. One that is called a branch starts with a space."""
    pulls: tuple[tuple[int, str], ...]
    """Each with the name of its repository, where a URL gives that."""
    commits: tuple[str, ...]
    """Hashes and ranges, less those that the text calls a base."""


class Verdict(NamedTuple):
    by: str
    at: float
    verdict: str
    commits: tuple[str, ...]
    is_stamped: bool
    """Whether it ends with its commits, as ours do. Otherwise they are those in its prose."""
    gist: str = ""
    covers: int | None = None
    """How many commits were shown, where other work lay below them. 0 if there was nothing to merge."""


class CodeSaid(NamedTuple):
    """What a request's own file says of its code. A message has only `namings`."""

    namings: tuple[Naming, ...] = ()
    """In the executors' own words, each closing note first."""
    executors: tuple[str, ...] = ()
    closing: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each executor with the commits in their closing note."""
    folders: tuple[tuple[str, str], ...] = ()
    """Who started it, and where."""
    verdicts: tuple[Verdict, ...] = ()
    """The verdicts on the work, the oldest first. An earlier one that names no commit judged the plan."""

    @property
    def verdict(self) -> Verdict | None:
        return self.verdicts[-1] if self.verdicts else None

    def plain(self) -> tuple[Any, ...]:
        return (tuple(map(tuple, self.namings)), *self[1:4], tuple(map(tuple, self.verdicts)))

    @classmethod
    def of(cls, plain: tuple[Any, ...]) -> "CodeSaid":
        namings, executors, closing, folders, verdicts = plain or cls()
        return cls((*starmap(Naming, namings),), executors, closing, folders, (*starmap(Verdict, verdicts),))


def naming(text: str, by: str = "", at: float = 0) -> Naming | None:
    """None for a text that names no code."""
    found = Naming(by, at, tuple(_branch_words(text)), tuple(pulls_in(text).items()), commits_in(text))
    return found if any(found[2:]) else None


def hashes_in(text: str) -> dict[str, bool]:
    """Every hash, with whether it is called a commit."""
    found: dict[str, bool] = {}
    for each in islice(_HASH.finditer(text), _MOST_OF_A_KIND):
        for digits in each[0].lower().split(".."):
            found[digits] = found.get(digits, False) or _follows(_AS_A_COMMIT, each)
    return found


def commits_in(text: str) -> tuple[str, ...]:
    found = list(islice(_HASH.finditer(text), _MOST_OF_A_KIND))
    bases = {each[0] for each in found if _follows(_AS_A_BASE, each)}
    return tuple(dict.fromkeys(each[0].lower() for each in found if each[0] not in bases))


def pulls_in(text: str) -> dict[int, str]:
    pulls = {int(number or bare): "" for number, bare in _PULL.findall(text)}
    pulls |= {int(number): name for url in URL.findall(text) for name, number in _PULL_URL.findall(url)}
    return dict(islice(pulls.items(), _MOST_OF_A_KIND))


def request_ids_in(text: str) -> list[str]:
    """For the name of a branch or the message of a commit."""
    return _RECORD_ID.findall(text)


def branches_in(word: str, names: Iterable[str]) -> list[str]:
    """The branches that one of a naming's words holds. A name without a slash must be called a branch."""
    found = []
    for name in names:
        if name in word and ("/" in name or word.startswith(f" {name}")):
            whole = re.search(rf"(?<![\w/.-]){re.escape(name)}(?![\w/#-]|\.\w)", word, re.ASCII)
            found += [(whole.start(), -len(name), name)] if whole else []
    return list({start: name for start, _, name in sorted(found, reverse=True)}.values())[::-1]


def called_branch(word: str) -> str:
    """The name in a word that is called a branch, unless it looks like prose, as in "branch from main"."""
    name = _NAME_ENDS.match(word[1:]) if word.startswith(" ") else None
    return name[0] if name and re.search(r"\w[/_-][\w#]", name[0]) else ""


def with_commits(comment: str, commits: Sequence[str], covers: int = 0) -> str:
    """A verdict ends with the commits that it was given on."""
    covered = f"\n(covers {count(covers, 'commit')})" if covers else ""
    return f"{split_commits(comment)[0]}{covered}\n(at commit {', '.join(each[:10] for each in commits)})"


def commits_covered(comment: str) -> int | None:
    found = _SHOWN_COMMITS.search(comment[-1400:])
    return None if not found or (found[2] and not found[1]) else int(found[1] or 0)


def split_commits(comment: str) -> tuple[str, tuple[str, ...]]:
    found = _SHOWN_COMMITS.search(comment[-1400:])
    return (comment[: -len(found[0])], tuple(re.findall(_DIGITS, found[2] or ""))) if found else (comment, ())


def _branch_words(text: str) -> list[str]:
    """In order, but one that is called a base comes last."""
    if "/" not in text and "ranch" not in text and "ブランチ" not in text:
        return []
    words = islice(_BRANCH.finditer(URL.sub(" ", text)), _MOST_OF_A_KIND)
    found = sorted(words, key=partial(_follows, _AS_A_BASE))
    return list(dict.fromkeys(f" {each[2]}" if each[2] else each[0] for each in found))


def _follows(words: re.Pattern[str], found: re.Match[str]) -> bool:
    return words.search(found.string[max(0, found.start() - 80) : found.start()]) is not None
