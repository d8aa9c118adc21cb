"""Agents with random habits of git. The test knows whose each commit is, and the product must not be wrong.

`HABIT_SEEDS=300 make test ARGS="-k random_habits -s -n0"` plays that many, and prints what is found.
"""

import os
import random
from collections import Counter
from dataclasses import dataclass, field

from guildboard.core.session import Session
from guildboard.core.views.board import Board
from guildboard.core.work.survey import Surveyor
from tests.support.coding import Coding
from tests.support.git import git
from tests.support.guild import NOW, Guild, ago

PLACES = ["id branch", "own branch", "any branch", "one branch", "detached", "trunk", "clone"]
NOTES = ["nothing", "nothing", "place", "hash", "base", "builds on"]


@dataclass
class Job:
    number: int
    agent: str
    log: list = field(default_factory=list)
    commits: list = field(default_factory=list)
    folder: object = None
    branch: str = ""
    landed: bool = False

    @property
    def id(self):
        return f"2026-12-25-{self.number:04}"


class Day:
    def __init__(self, folder, chance):
        self.chance, self.folder, self.seconds = chance, folder, 3000
        self.guild = Guild.create(folder / "crew")
        self.top = Coding(self.guild, None).path
        self.habits = {name: (chance.choice(PLACES), chance.random() < 0.3) for name in ("ada", "ben", "cy")}
        self.jobs = [Job(number, chance.choice(list(self.habits))) for number in range(1, 8)]

    def now(self):
        self.seconds -= 5
        return ago(seconds=self.seconds)

    def git(self, folder, *words, by="boss"):
        return git(folder, *words, at=self.now(), by=by)

    def step(self, job, state, note=None):
        by = "boss" if state in ("pending", "approved") else job.agent
        job.log.append({"state": state, "by": by, "at": self.now(), **({"note": note} if note else {})})

    def commit(self, folder, name, by):
        (folder / name).write_text("x\n")
        git(folder, "add", name)
        self.git(folder, "commit", "--message", f"Add {name}", by=by)
        return git(folder, "rev-parse", "HEAD")

    def settle_in(self, job):
        place, own = self.habits[job.agent][0], f"{job.agent}-{job.number}"
        names = {"id branch": f"work/{job.id}", "own branch": f"{job.agent}/topic{job.number}"}
        job.branch = f"{job.agent}-work" if place == "one branch" else names.get(place, f"feat/x{job.number}")
        folder = {"one branch": job.agent, "detached": own}.get(place, f"tree{job.number}")
        job.folder = self.top if place == "trunk" else self.folder / folder
        if place == "clone":
            git(self.folder, "clone", "--quiet", self.top, job.folder)
        elif not job.folder.exists():
            self.git(
                self.top,
                "worktree",
                "add",
                *(["--detach"] if place == "detached" else ["-b", job.branch]),
                job.folder,
            )
        job.branch = "" if place in ("trunk", "detached") else job.branch

    def work(self, job):
        """Yields between its steps, so that others get their turn."""
        place, is_nameless = self.habits[job.agent]
        self.step(job, "executing")
        yield
        for number in range(self.chance.choice([0, 1, 1, 2, 3])):
            job.folder or self.settle_in(job)
            job.commits.append(
                self.commit(job.folder, f"{job.number}-{number}.py", "boss" if is_nameless else job.agent)
            )
            yield
        others = [each.commits[-1] for each in self.jobs if each.commits and each is not job]
        notes = {"base": f"Done, off main {git(self.top, 'rev-parse', 'main')[:7]}."}
        notes |= {"builds on": f"It uses the helper from {others[-1][:7]}."} if others else {}
        if job.commits:
            notes |= {
                "hash": f"HEAD is {job.commits[-1][:7]}",
                "place": f"On branch {job.branch}" if job.branch else f"In {job.folder}",
            }
        self.step(job, "completed", notes.get(self.chance.choice(NOTES), "Done."))
        job.landed = place == "trunk"
        if job.commits and place == "clone" and self.chance.random() < 0.7:
            git(self.top, "fetch", job.folder, f"HEAD:refs/remotes/origin/{job.branch}")
        elif place == "clone":
            return
        yield
        if job.commits and place not in ("trunk", "one branch") and self.chance.random() < 0.5:
            self.land(job)

    def land(self, job):
        if self.chance.random() < 0.7:
            self.git(
                self.top, "merge", "--no-ff", "--message", f"Merge branch '{job.branch}'", job.commits[-1]
            )
        else:
            self.git(self.top, "merge", "--squash", job.commits[-1])
            self.git(self.top, "commit", "--no-edit")
        job.landed = True

    def play(self):
        for job in self.jobs:
            self.step(job, "pending")
        waiting, going = list(self.jobs), {}
        while waiting or going:
            job = self.chance.choice([*waiting[:2], *(each for each in self.jobs if each.number in going)])
            busy = sum(each.agent == job.agent and each.number in going for each in self.jobs)
            if job.number in going:
                next(going[job.number], "over") and going.pop(job.number)
            elif len(job.log) == 1:
                self.step(job, "approved")
            elif busy < (1 if self.habits[job.agent][0] in ("trunk", "one branch") else 2):
                going[waiting.pop(waiting.index(job)).number] = self.work(job)
            if self.chance.random() < 0.02:
                self.commit(self.top, f"boss{self.seconds}.md", "boss")
        for job in self.jobs:
            ok = {"by": "boss", "lense": "devil", "verdict": "ok", "comment": "fine", "at": self.now()}
            reviews = [ok] * self.chance.randrange(2)
            self.guild.request(
                job.number,
                "completed",
                "boss",
                job.log[0]["at"],
                executor=job.agent,
                status_log=job.log,
                reviews=reviews,
            )


def test_random_habits_give_no_commit_to_the_wrong_task(tmp_path):
    counts, faults = Counter(), []
    for seed in range(int(os.environ.get("HABIT_SEEDS", 25))):
        (tmp_path / str(seed)).mkdir()
        day, session = Day(tmp_path / str(seed), random.Random(seed)), Session("boss", clock=lambda: NOW)
        day.play()
        board = Board(day.guild.snapshot(), session.viewer(day.guild.root), NOW)
        Surveyor(session).inform(board)
        for job in day.jobs:
            work = board.work(next(row for row in board.rows("requests") if row.id == job.id))
            sure = {id for each in work.changes if each.certainty != "guessed" for id in each.commits}
            guessed = {id for each in work.changes for id in each.commits} - sure
            counts.update(all=len(job.commits), sure=len(sure), guessed=len(guessed & set(job.commits)))
            counts["guessed wrongly"] += len(guessed - set(job.commits))
            is_released = work.ending.value or work.stage.word in ("merged", "done")
            if sure - set(job.commits) or (is_released and not (job.landed and job.commits)):
                faults.append(f"seed {seed}: {job.log[-1]} {day.habits[job.agent]} {work.changes}")
    print(dict(counts))
    assert not faults, "\n".join(faults)
    assert counts["sure"] > 0.6 * counts["all"]
