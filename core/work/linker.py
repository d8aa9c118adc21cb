"""The commits, branches and files that one record mentions."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, starmap

from guildboard.core.base.text import printable
from guildboard.core.git.changes import CodeChange, CodeLink, FileCount, as_link
from guildboard.core.git.standing import merge_of_pull, parent_of
from guildboard.core.kinds import DAY_AND_NUMBER
from guildboard.core.prose.code import hashes_in, naming, pulls_in, split_commits
from guildboard.core.prose.ids import bare, ids_in
from guildboard.core.prose.paths import FileNames, path_ends
from guildboard.core.store.opened import Opened
from guildboard.core.work.own_change import ChangeFinder

MOST_LINKS = 30
_MOST_SEARCHED = 300
_LINES_AROUND = 2
_NAMED_BY_A_MESSAGE = "its message names"


class Linker:
    """A finding has its own texts and its review's target."""

    def __init__(self, finder: ChangeFinder, opened: Opened) -> None:
        self._finder = finder
        self._branches = finder.branches
        self._git = finder.branches.git
        self._row = opened.row
        self._trees: dict[str, FileNames] = {}
        self.unresolved: list[str] = []
        target = getattr(opened.record, "target", None) or ""
        self._target = target if isinstance(target, str) else target.ref
        called = "" if isinstance(target, str) else {"commit": "commit ", "pr": "PR #"}.get(target.type, "")
        self._target_words = f"{called}{self._target.removeprefix('#')}\n{self._target}"
        from guildboard.core.records.base import texts  # it needs the models, and the first lists do not

        said = [self._target_words, *(texts(opened.content) if opened.content else [])]
        self._text = "\n".join(split_commits(each)[0] for each in said)

    def of_the_target(self) -> list[CodeChange]:
        """The change that a devil review is about."""
        described, why = self._finder.described, "the review's target"
        for link in self._of_hashes(self._target_words):
            return [described(link.head, why, base=link.base)]
        for link in self._of_branches(f"branch {self._target}"):
            return [described(link.head, why, link.ref)]
        pulls = filter(None, starmap(self._finder.of_pull, pulls_in(self._target_words).items()))
        return [described(*each._replace(why=why)) for each in pulls][:1]

    def links(self, changes: list[CodeChange]) -> tuple[list[CodeLink], int]:
        """The first links, and how many more there are."""
        unique: dict[tuple[str, str], CodeLink] = {}
        for link in (*self._of_hashes(self._text), *self._of_branches(self._text), *self._of_messages()):
            unique.setdefault((link.kind, link.ref), link)
        commits = [
            link._replace(files=self._branches.files(link.base, link.head))
            for link in islice(unique.values(), MOST_LINKS)
            if not (link.why.startswith(_NAMED_BY_A_MESSAGE) and self._finder.is_bookkeeping(link.head))
        ]
        found = [*commits, *self._of_paths([*commits, *map(as_link, changes)])]
        left_out = sum(max(0, len(each) - MOST_LINKS) for each in (unique, found))
        return [self._with_excerpt(link) for link in found[:MOST_LINKS]], left_out

    def _commit_link(self, id: str, why: str) -> CodeLink:
        commit, base = self._branches.commit(id), parent_of(self._branches, id)
        note = "a merge, compared with its first parent" if len(commit.parents) > 1 else ""
        note = note if base else "this clone is shallow, and lacks the commit before it"
        return CodeLink("commit", id, why, commit.subject, base, id, note=note)

    def _of_hashes(self, text: str) -> Iterator[CodeLink]:
        hashes = hashes_in(text)
        ids = self._branches.resolve(list(hashes))
        self.unresolved += [each for each, is_a_commit in hashes.items() if is_a_commit and each not in ids]
        return (self._commit_link(id, f"the record names {digits[:12]}") for digits, id in ids.items())

    def _of_branches(self, text: str) -> Iterator[CodeLink]:
        branches, words = self._branches, naming(text)
        names = [name for word in words.branches for name in branches.named_in(word)] if words else []
        for name in [each for each in dict.fromkeys(names) if each != branches.trunk_name][:MOST_LINKS]:
            head = branches.head_of(name)
            yield as_link(self._finder.described(head, "the record names this branch", name))

    def _of_messages(self) -> Iterator[CodeLink]:
        for number, project in pulls_in(self._text).items():
            head, why = self._finder.of_pull(number, project), f"the record names PR #{number}"
            if head and (merge := merge_of_pull(self._branches, number)):
                yield self._commit_link(merge.id, why)
            elif head:
                yield as_link(self._finder.described(*head))._replace(why=why)
            else:
                self.unresolved.append(f"PR #{number}")
        own = bare(self._row.key)
        if self._row.kind != "message" and ids_in(own):
            saying = self._branches.saying(DAY_AND_NUMBER)
            found = [each for each in saying if own in map(bare, ids_in(each.message))]
            for each in reversed(found[:_MOST_SEARCHED]):
                yield self._commit_link(each.id, f"{_NAMED_BY_A_MESSAGE} {own}")

    def _of_paths(self, changes: list[CodeLink]) -> list[CodeLink]:
        targets = [(each.strip(), 0) for each in self._target.split(",") if each.strip()]
        found = (self._file_link(*end, changes) for end in (*targets, *path_ends(self._text)))
        links = {(link.ref, link.line): link for link in found if link}
        with_lines = {path for path, line in links if line}
        return [link for (path, line), link in links.items() if line or path not in with_lines]

    def _file_link(self, before: str, line: int, changes: list[CodeLink]) -> CodeLink | None:
        """Finds the file in the last linked change, else at HEAD, and shows it in one that changes it."""
        heads = [*(each.head for each in changes[-1:]), *filter(None, [self._head])]
        found = ((self._tree(head).find(before), head) for head in heads)
        path, head = next((pair for pair in found if pair[0]), (None, ""))
        if path is None:
            return None
        why = f"the record names {printable(path.rpartition('/')[2])}"
        for link in reversed(changes):
            if counted := [each for each in link.files if each.path == path]:
                where = f"in {link.head[:7]}"
                return CodeLink("file", path, why, where, link.base, link.head, counted, line=line)
        where = "at HEAD" if head == self._head else f"in {head[:7]}"
        return CodeLink("file", path, why, where, "", head, [FileCount(path, 0, 0)], line=line)

    @cached_property
    def _head(self) -> str | None:
        return self._git.object_id("HEAD")

    def _tree(self, commit: str) -> FileNames:
        if commit not in self._trees:
            worktrees = [each.folder for each in self._branches.by_name.values() if each.folder]
            paths = (path for path, _, _ in self._git.files(commit, "-r"))
            self._trees[commit] = FileNames(paths, [str(self._git.top), *worktrees])
        return self._trees[commit]

    def _with_excerpt(self, link: CodeLink) -> CodeLink:
        """A finding shows the lines around the one that it names."""
        can_be_asked_for = "\n" not in link.ref  # git reads one name from each line
        if not (self._row.kind == "finding" and link.line and can_be_asked_for):
            return link
        data = self._git.blobs([f"{link.head}:{link.ref}"])[0] or b""
        lines = [] if b"\0" in data else data.removesuffix(b"\n").split(b"\n", link.line + _LINES_AROUND)
        if link.line > len(lines):
            return link._replace(note=f"it has no line {link.line:,}")
        numbers = range(max(1, link.line - _LINES_AROUND), min(len(lines), link.line + _LINES_AROUND) + 1)
        excerpt = [(n, lines[n - 1][:300].decode(errors="backslashreplace")) for n in numbers]
        return link._replace(excerpt=excerpt)
