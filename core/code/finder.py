"""Asking git what a record's words lead to. Nothing is guessed from times or authors."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from guildboard.core.code.evidence import CodeLink, Evidence, FileCount, guild_prefixes
from guildboard.core.code.mentions import CodeMentions, mentions_in, split_commit
from guildboard.core.git import Repository
from guildboard.core.references import bare, ids_in
from guildboard.core.store.files import printable
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import Root
from guildboard.core.text import count

MOST_LINKS = 30
_MOST_SEARCHED = 300
_MOST_LISTING_BYTES = 2**20
_LINES_AROUND = 2
_NAMED_BY_A_MESSAGE = "its message names"
_ALL_BRANCHES = ("--branches", "--remotes", "--ignore-missing", "HEAD")


class _GitCommit(NamedTuple):
    id: str
    parents: list[str]
    message: str

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0]


class CodeFinder:
    """For one state of a repository's branches."""

    def __init__(self, repository: Repository, root: Root) -> None:
        self._git = repository
        self._own = guild_prefixes(repository, root)
        self._tree = lru_cache(maxsize=4)(self._list_tree)
        places = ("refs/heads", "refs/remotes")
        listing = repository.ask("for-each-ref", "--format=%(refname) %(objectname)", *places).text
        self._refs = dict(line.split(" ") for line in listing.split("\n") if line)
        self._head = repository.object_id("HEAD")

    def evidence(self, opened: Opened, actor: str | None) -> Evidence:
        named = mentions_in(opened)
        unresolved: list[str] = []
        found = [
            *self._of_hashes(named, unresolved),
            *self._of_branches(named),
            *self._of_messages(named, opened, unresolved),
        ]
        unique: dict[object, CodeLink] = {}
        for link in found:
            unique.setdefault((link.kind, link.ref), link)
        changes = [self._counted(link) for link in [*unique.values()][:MOST_LINKS]]
        changes = [link for link in changes if not self._is_bookkeeping(link)]
        files = list(self._of_paths(named, changes))
        links = [*changes, *files][:MOST_LINKS]
        if opened.row.kind == "finding":
            links = [self._with_excerpt(link) if link.line else link for link in links]
        left_out = max(0, len(unique) - MOST_LINKS) + len(changes) + len(files) - len(links)
        return Evidence(self._git, links, unresolved, left_out, self._since_review(opened, actor, changes))

    def _commits(self, *selection: str) -> list[_GitCommit]:
        listing = self._git.ask(
            "rev-list", "--encoding=UTF-8", "--format=%x00%H%x00%P%x00%B%x00", *selection, "--"
        ).output
        parts = listing.decode(errors="backslashreplace").split("\0")[1:]
        return [_GitCommit(parts[n], parts[n + 1].split(), parts[n + 2]) for n in range(0, len(parts) - 2, 4)]

    def _resolved(self, hashes: Sequence[str]) -> dict[str, _GitCommit]:
        """A branch may be named like a hash, so the answer must begin with what was asked."""
        asked = "".join(f"{each}^{{commit}}\n" for each in hashes).encode()
        answers = (
            self._git.ask("cat-file", "--batch-check=%(objectname)", given=asked).output if hashes else b""
        )
        pairs = zip(hashes, answers.decode().split("\n"), strict=False)
        ids = {each: id for each, id in pairs if id.startswith(each) and id.isalnum()}
        commits = {each.id: each for each in self._commits("--no-walk", *ids.values())} if ids else {}
        return {each: commits[id] for each, id in ids.items() if id in commits}

    def _commit_link(self, commit: _GitCommit, why: str) -> CodeLink:
        base, note = next(iter(commit.parents), self._git.empty_tree), ""
        if len(commit.parents) > 1:
            note = "a merge, compared with its first parent"
        elif not commit.parents and commit.id in self._shallow:
            base, note = "", "this clone is shallow, and lacks the commit before it"
        return CodeLink("commit", commit.id, why, commit.subject, base, commit.id, note=note)

    @cached_property
    def _shallow(self) -> list[str]:
        with suppress(OSError):
            return (self._git.common / "shallow").read_text().split()
        return []

    def _of_hashes(self, named: CodeMentions, unresolved: list[str]) -> Iterator[CodeLink]:
        commits = self._resolved(list(named.hashes))
        for digits, called_commit in named.hashes.items():
            if digits in commits:
                yield self._commit_link(commits[digits], f"the record names {digits[:12]}")
            elif called_commit:
                unresolved.append(digits)

    def _of_messages(self, named: CodeMentions, opened: Opened, unresolved: list[str]) -> Iterator[CodeLink]:
        """One walk through the history serves the pull requests and the record's id."""
        own = bare(opened.row.key) if opened.row.kind != "message" and ids_in(opened.row.key) else ""
        words = [each for number in named.pulls for each in (f"(#{number})", f"pull request #{number} ")]
        if own:
            words.append(own)
        search = ["--fixed-strings", *(f"--grep={word}" for word in words), f"--max-count={_MOST_SEARCHED}"]
        commits = self._commits(*search, *_ALL_BRANCHES) if words else []
        for number, name in named.pulls.items():
            subject = re.compile(rf"\(#{number}\)$|^Merge pull request #{number} ")
            commit = next((each for each in commits if subject.search(each.subject)), None)
            if commit and self._may_be_called(name):
                yield self._commit_link(commit, f"the record names PR #{number}")
            else:
                unresolved.append(f"PR #{number}")
        for commit in reversed(commits):
            if own and own in map(bare, ids_in(commit.message)):
                yield self._commit_link(commit, f"{_NAMED_BY_A_MESSAGE} {own}")

    def _may_be_called(self, name: str) -> bool:
        """Another project's pull request has the same number as one of ours."""
        remotes = self._git.ask("config", "--get-regexp", r"^remote\..*\.url$").output if name else b""
        names = re.findall(
            r"(?m) (?:(?!file:)\w+://|\w+@)\S*[/:]([^/\s]+?)(?:\.git)?/?$", remotes.decode(errors="replace")
        )
        return not names or name.lower() in map(str.lower, names)

    def _is_bookkeeping(self, link: CodeLink) -> bool:
        only_records = link.files and all(each.path.startswith(self._own) for each in link.files)
        return bool(only_records) and link.why.startswith(_NAMED_BY_A_MESSAGE)

    def _tip(self, name: str) -> str | None:
        places = (f"refs/{folder}/{name}" for folder in ("heads", "remotes", "remotes/origin"))
        return next((self._refs[each] for each in places if each in self._refs), None)

    @cached_property
    def _default(self) -> tuple[str, str | None]:
        remote = self._git.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").text
        names = (remote.removeprefix("refs/remotes/origin/"), "main", "master", "trunk")
        name = next((each for each in names if each and self._tip(each)), "HEAD")
        return name, self._head if name == "HEAD" else self._tip(name)

    def _of_branches(self, named: CodeMentions) -> Iterator[CodeLink]:
        for name in [each for each in named.branches if self._tip(each)][:MOST_LINKS]:
            tip, (default, trunk) = self._tip(name), self._default
            if tip and trunk and name.removeprefix("origin/") != default:
                yield self._branch_link(name, tip, printable(default), trunk)

    def _branch_link(self, name: str, tip: str, default: str, trunk: str) -> CodeLink:
        [last] = self._commits("--no-walk", tip)
        link = self._commit_link(last, "the record names this branch")._replace(kind="branch", ref=name)
        fork = self._git.ask("merge-base", trunk, tip).text
        if not fork:
            return link._replace(note=f"its last commit, since it shares no history with {default} here")
        if fork != tip:
            return link._replace(
                base=fork, note=f"{count(self._count(fork, tip), 'commit')} on top of {default}"
            )
        descendants = set(self._git.ask("rev-list", "--ancestry-path", f"{tip}..{trunk}").text.split())
        line = self._git.ask("rev-list", "--first-parent", f"{tip}..{trunk}").text.split()
        first = next((each for each in reversed(line) if each in descendants), None)
        for merge in self._commits("--no-walk", first) if first else ():
            if merge.parents[0] != tip:
                return link._replace(
                    base=merge.parents[0],
                    head=merge.id,
                    subject=merge.subject,
                    note=f"its merge into {default}",
                )
        return link._replace(note=f"its last commit: it is in {default}, with no merge commit")

    def _count(self, base: str, head: str) -> int:
        return int(self._git.ask("rev-list", "--count", f"{base}..{head}").text)

    def _counted(self, link: CodeLink) -> CodeLink:
        if not link.base:
            return link
        listing, _, whole = self._git.compare("--numstat", link.base, link.head, limit=_MOST_LISTING_BYTES)
        files, parts = [], iter(os.fsdecode(listing).split("\0")[:-1])
        for part in parts:
            added, removed, path = part.split("\t", 2)
            path = path or [next(parts, ""), next(parts, "")][1]  # a rename has both its names after it
            files.append(FileCount(path, *(int(each) if each != "-" else None for each in (added, removed))))
        return link._replace(
            files=files, note=link.note if whole else "it has more files than are counted here"
        )

    def _list_tree(self, commit: str) -> dict[str, list[str]]:
        """Its paths, by their last part."""
        found: dict[str, list[str]] = {}
        for path, _, _ in self._git.files(commit, "-r"):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    def _of_paths(self, named: CodeMentions, changes: list[CodeLink]) -> Iterator[CodeLink]:
        with_lines = {written for written, line in named.paths if line}
        seen = set()
        for written, line in named.paths:
            link = None if not line and written in with_lines else self._file_link(written, line, changes)
            if link and (link.ref, line) not in seen:
                seen.add((link.ref, line))
                yield link

    def _file_link(self, written: str, line: int, changes: list[CodeLink]) -> CodeLink | None:
        """In the linked commit that changes it, else in the last that is linked, else at HEAD."""
        name = written.rpartition("/")[2]
        changing = [link for link in changes if any(each.path.endswith(name) for each in link.files)]
        for link in [*changing[::-1], *changes[-1:], None]:
            head = link.head if link else self._head
            paths = self._tree(head).get(name, []) if head else []
            ending = (
                [written] if written in paths else [each for each in paths if each.endswith(f"/{written}")]
            )
            if head and len(ending) == 1:
                [path] = ending
                counted = [each for each in link.files if each.path == path] if link else []
                where = f"in {head[:7]}" if link else "at HEAD"
                files = counted or [FileCount(path, 0, 0)]
                base = link.base if link and counted else ""
                why = f"the record names {written}"
                return CodeLink("file", path, why, where, base, head, files, line=line)
        return None

    def _with_excerpt(self, link: CodeLink) -> CodeLink:
        askable = [] if "\n" in link.ref else [f"{link.head}:{link.ref}"]  # git reads one name from each line
        data = b"".join(filter(None, self._git.blobs(askable)))
        lines = [] if b"\0" in data else data.removesuffix(b"\n").split(b"\n", link.line + _LINES_AROUND)
        if link.line > len(lines):
            return link._replace(note=f"it has no line {link.line:,}")
        numbers = range(max(1, link.line - _LINES_AROUND), min(len(lines), link.line + _LINES_AROUND) + 1)
        return link._replace(
            excerpt=[(n, lines[n - 1][:300].decode(errors="backslashreplace")) for n in numbers]
        )

    def _since_review(self, opened: Opened, actor: str | None, changes: list[CodeLink]) -> CodeLink | None:
        said = [each.comment for each in getattr(opened.record, "reviews", ()) if each.by == actor]
        said += [each.text for each in getattr(opened.record, "entries", ()) if each.by == actor]
        judged = [commit for _, commit in map(split_commit, said) if commit][-1:]
        branch = next((link for link in changes if link.kind == "branch"), None)
        if not (branch and (tip := self._tip(branch.ref))):
            return None
        for old in self._resolved(judged).values():
            if newer := self._count(old.id, tip):
                note = f"{count(newer, 'commit')} since your review"
                return self._counted(branch._replace(base=old.id, head=tip, note=note))
        return None
