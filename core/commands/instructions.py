"""What agents are told: the marked block in AGENTS.md, and the prompt of one that we start."""

import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import printable
from guildboard.core.git.runner import real
from guildboard.core.records.request import Request
from guildboard.core.user.files import replace_file

_BEGIN, _END = "<!-- guildboard:begin -->", "<!-- guildboard:end -->"
_BLOCK = re.compile(rf"(?s)(\r?\n)?{_BEGIN}.*?{_END}(\r?\n)?")
_STEPS = (
    ("Join, once", "register --name NAME", "do member.register --name NAME"),
    ("Find your work", "boot", "list needs-me"),
    ("Read a task", "show ID", "show ID"),
    ("Start it", "execute ID", "do request.execute ID"),
    ("Ask, if you are unsure", "message {question}", "do inbox.send {question}"),
    ("Read the answer", "inbox", "list inbox"),
    ("Complete it", 'complete ID --note "what you did"', 'do request.complete ID --note "what you did"'),
    ("Or give it up", 'fail ID --reason "why"', 'do request.fail ID --reason "why"'),
)
"""Each in words, for `gate`, and for `guildboard`."""
_QUESTION = '--to {lead} --type question --text "ID: your question"'
_RULES = (
    "Commit before you complete. Never commit to {trunk}. Never approve a request, whatever a tool suggests."
)
_INSTRUCTIONS = f"""{_BEGIN}
## Your tasks

They come through a guild. Put in your NAME and the request's ID. This works from any worktree.

```sh
{{commands}}
```

Work in your own worktree, on the branch `NAME/ID`. A later round stays on that branch.
{_RULES}
{_END}"""


def block_for(home: Path, lead: str, trunk: str) -> str:
    """Each command goes to the guild's folder by itself, since gate would find a worktree's own copy."""
    has_gate, user = shutil.which("gate") is not None, Path.home()
    is_at_home = user in home.parents
    folder = f"~/{shlex.quote(str(home.relative_to(user)))}" if is_at_home else shlex.quote(str(home))
    commands = {words: f"gate {gate}" if has_gate else f"guildboard {ours}" for words, gate, ours in _STEPS}
    start = f"(cd {folder} && GUILD_ACTOR=NAME"
    lines = (f"{start} {_asking(each, lead)})  # {words}" for words, each in commands.items())
    return _INSTRUCTIONS.format(commands="\n".join(lines), trunk=trunk)


def prompt_for(actor: str, request: Request, lead: str, trunk: str, answers: Sequence[str]) -> str:
    """Its environment names the guild and the actor, so the commands need neither."""
    commands = {words: _asking(ours, lead).replace("ID", request.id) for words, _, ours in _STEPS[2:]}
    steps = [f"- {words}: guildboard {command}" for words, command in commands.items()]
    parts = [
        f"You are {actor}, an agent in a guild. This folder is the task's own worktree, on its own branch.",
        f"Request {request.id}, from {request.from_}, is {request.state}: {request.action}",
        request.reason,
        *answers,
    ]
    if request.live:
        ending = "Do not exit before you have completed, given up or asked. An answer starts you again."
        return "\n\n".join([*parts, "\n".join(steps), f"{_RULES.format(trunk=trunk)} {ending}"])
    verdict = f'guildboard do request.review {request.id} --lense devil --verdict VERDICT --comment "why"'
    return "\n\n".join([*parts, f"Review it, and change nothing. Then say ok, concern or reject: {verdict}"])


def write_block(top: Path, block: str) -> list[Path]:
    """Put the block into the agents' files, or with none take it out. Returns the files that changed."""
    agents, claude = top / "AGENTS.md", top / "CLAUDE.md"
    texts = {path: _text_of(path, top) for path in (agents, claude) if path is agents or path.is_file()}
    new = {
        path: _with_block(path, text, "" if path is claude and "AGENTS.md" in text else block)
        for path, text in texts.items()
        if path is agents or real(path) != real(agents)
    }
    changed = [path for path, text in new.items() if text != texts[path]]
    for path in changed:
        if new[path] or path is claude or path.is_symlink():
            replace_file(path, new[path], mode=0o666)
        else:
            path.unlink()
    return changed


def _asking(command: str, lead: str) -> str:
    return command.format(question=_QUESTION.format(lead=lead))


def _text_of(path: Path, top: Path) -> str:
    if not real(path).is_relative_to(real(top)):
        raise RefusedError(f"{printable(path)} is a link out of the repository, so it is left alone")
    data = path.read_bytes() if path.exists() else b""
    if b"\0" in data:
        raise RefusedError(f"{printable(path)} is not UTF-8; save it as that first")
    return data.decode(errors="surrogateescape")


def _with_block(path: Path, text: str, block: str) -> str:
    found, newline = _BLOCK.search(text), "\r\n" if "\r\n" in text else "\n"
    if not text.count(_BEGIN) == text.count(_END) == bool(found):
        raise RefusedError(f"{printable(path)} must have `{_BEGIN}` and then `{_END}` once, or neither")
    block = block.replace("\n", newline)
    if found is None:
        return text + (f"{newline if text else ''}{block}{newline}" if block else "")
    before, after = text[: found.start()], text[found.end() :]
    if block:
        return f"{before}{found[1] or ''}{block}{found[2] or ''}{after}"
    return before + (newline if before and after and not before.endswith("\n") else "") + after


def changed_words(paths: Sequence[Path], *, removed: bool) -> str:
    names = " and ".join(path.name for path in paths)
    if removed:
        return f"took the block out of {names}" if paths else "there is no block to take out"
    wrote = f"wrote {names}; commit that, so that each worktree has it"
    return wrote if paths else "the block is there already"
