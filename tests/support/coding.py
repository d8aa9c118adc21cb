"""A guild and a real repository, in which agents work on branches."""

from tests.support.git import commit_code, git
from tests.support.guild import ago

LINES = "".join(f"line {number}\n" for number in range(1, 41))


class Coding:
    def __init__(self, guild, cli, top=None):
        self.guild, self.cli, self.path = guild, cli, top or guild.path
        self.first = commit_code(self.path, "Start", {"app.py": LINES, "notes.md": "notes\n"})
        self.git("config", "user.name", "boss")
        self.git("config", "user.email", "boss@example.invalid")

    def git(self, *arguments, **how):
        return git(self.path, *arguments, **how)

    def commit(self, branch, files, message="Work", start="main", **how):
        """The branch is made if need be, and main is checked out afterwards."""
        exists = self.git("branch", "--list", branch)
        self.git("switch", *([branch] if exists else ["--create", branch, start]))
        head = commit_code(self.path, message, files, **how)
        self.git("switch", "main")
        return head

    def on(self, branch, *arguments, check=True):
        self.git("switch", branch)
        self.git(*arguments, check=check)
        if check:
            self.git("switch", "main")
        return self.git("rev-parse", branch)

    def done(self, note, number=1, by="ada", verdicts=(), state="completed", minutes=20, **more):
        """A request of the host that `by` has completed. Each verdict is a word, a comment and its author."""
        steps = [("pending", "boss", "created"), ("approved", "boss", None), ("executing", by, None)]
        steps = [*steps, ("completed", by, note)] if state == "completed" else [*steps[:2], (state, by, note)]
        log = [
            {"state": step, "by": who, "at": ago(minutes=minutes - n), **({"note": text} if text else {})}
            for n, (step, who, text) in enumerate(steps)
        ]
        log[2] |= {"executing_at_cwd": str(more.pop("cwd"))} if "cwd" in more else {}
        reviews = [
            {"by": who, "lense": "devil", "verdict": word, "comment": comment, "at": ago(minutes=10 - n)}
            for n, (word, comment, who) in enumerate(verdicts)
        ]
        return self.guild.request(
            number, state, "boss", ago(minutes=20), executor=by, status_log=log, reviews=reviews, **more
        )

    def accepted(self, branch, files, number=1, by="ada", reviewer="boss"):
        head = self.commit(branch, files)
        return self.done(f"branch {branch}", number, by, [("ok", f"fine\n(at commit {head[:10]})", reviewer)])

    def ask(self, *words, actor="boss"):
        return self.cli.json(*words, "--root", self.guild.path, "--actor", actor)

    def changes(self, key, *flags):
        return self.ask("evidence", key, *flags)["code"]

    def change(self, key, *flags):
        [found] = self.changes(key, *flags)
        return found

    def stage(self, key):
        return next(item["stage"] for item in self.ask("list", "requests")["items"] if item["id"] == key)

    def needs(self, actor="boss"):
        return [(item["reason"], item["id"]) for item in self.ask("list", "needs-me", actor=actor)["items"]]


def paths(change):
    return [file["path"] for file in change["files"]]


def edited(number, text):
    return LINES.replace(f"line {number}\n", f"{text}\n")
