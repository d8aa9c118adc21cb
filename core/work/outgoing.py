"""What a push would send: the commits, their tasks, and what speaks against it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from guildboard.core.base.errors import GitError
from guildboard.core.base.text import listed
from guildboard.core.git.branches import MOST_COMMITS, Branches, GitCommit
from guildboard.core.kinds import REQUESTS
from guildboard.core.tasks.rounds import all_rounds
from guildboard.core.work.survey import Surveyor, Wanted
from guildboard.core.work.tables import WorkTables


class Outgoing(NamedTuple):
    commits: Sequence[tuple[GitCommit, str]]
    """The newest first, each with the id of its request, if it has one."""
    doubts: Sequence[str]


def outgoing(surveyor: Surveyor, tables: WorkTables, branches: Branches) -> Outgoing:
    """`tables` are new ones, which this informs. Raises `GitError`."""
    trunk = branches.trunk
    sent = filter(None, [trunk.fetched])
    commits = branches.commits(f"--max-count={MOST_COMMITS}", trunk.local, "--not", *sent)
    surveyor.inform(tables, Wanted(since=min((each.authored for each in commits), default=math.inf)))
    if tables.code.trouble or surveyor.branches(tables.snapshot.root).trunk != trunk:
        raise GitError(tables.code.trouble or "the trunk is moving just now; try again")
    rows = [row for id in sorted(tables.code.in_git) if (row := tables.row(REQUESTS, id))]
    works = {row.id: tables.work(row) for row in rows}
    changes = [(id, each) for id, work in works.items() for each in work.changes]
    owners = {commit: id for id, each in changes for commit in (*each.commits, *each.landed_as)}
    red = (each for each in tables.trunk_checks if each.result == "failed")
    doubts = [f"{tables.code.trunk} is red: {each.text}" for each in red]
    for id in dict.fromkeys(owners[each.id] for each in commits if each.id in owners):
        # The last round that has landed speaks for the earlier ones, which it may have mended.
        rounds = (works.get(row.id) for row in all_rounds(tables, works[id].known.request))
        landed = [work for work in rounds if work and work.merge == "merged"]
        if works[id].merge != "reverted" and (objection := (landed or [works[id]])[-1].objection):
            doubts.append(f"it holds work of {id} that was not accepted: {objection}")
    finder = surveyor.finder(tables, rows)
    agents = set(tables.snapshot.members) - {tables.actor, *tables.steerers}
    lost = [each for each in commits if each.id not in owners and len(each.parents) < 2]
    theirs = (each for each in lost if finder.request_of(each.id) or finder.owners.member_of(each) in agents)
    if strays := [each.id[:7] for each in theirs]:
        doubts.append(f"it holds commits of agents that nobody has accepted: {listed(strays)}")
    return Outgoing([(each, owners.get(each.id, "")) for each in commits], doubts)
