"""Runs a rule's command once for each row that enters the Needs me of one of its actors."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from guildboard.core.base.errors import RefusedError
from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.base.text import as_name
from guildboard.core.base.times import DAY, HOUR, duration, epoch, stamp
from guildboard.core.commands import runner
from guildboard.core.commands.ledger import Account, Ledger, entry_for, ledger_of
from guildboard.core.commands.rules import Job, jobs_for, registered, retire_edited_rules, rule_key, rules_of
from guildboard.core.commands.supervisor import end_of
from guildboard.core.git.runner import real
from guildboard.core.kinds import REQUESTS
from guildboard.core.session import Session
from guildboard.core.store.opened import open_row
from guildboard.core.store.root import Root
from guildboard.core.user.files import locked
from guildboard.core.user.runs import Run, all_runs, new_name, read_run, running_checks, turn_to_test
from guildboard.core.user.settings import Rule, Settings
from guildboard.core.views.board import Board
from guildboard.core.views.needs import queue
from guildboard.core.views.signs import signs_of_life
from guildboard.core.work.checks import known_results, results_of
from guildboard.core.work.survey import Surveyor

_PATIENCE_SECONDS = 30
_DAMAGED = "had a damaged ledger, so rows that were waiting now count as old; `dispatch --existing` runs them"


class Dispatched(NamedTuple):
    what: Literal["due", "started", "limit"]
    run: Run


class Dispatcher:
    """For one root."""

    def __init__(self, session: Session, *, existing: bool = False, dry_run: bool = False) -> None:
        self._session = session
        self._existing = existing
        self._dry_run = dry_run
        self._settings: Settings | None = None
        self._boards: dict[str, Board] = {}
        self._settled: dict[tuple[str, str], object] = {}
        """For a rule and an actor: the board and the day on which nothing was due."""
        self._limited: set[str] = set()
        """The limits that have been told of, and still hold."""

    def step(self, read: Board) -> list[Dispatched]:
        """Starts what is due. Raises `BadConfigError`."""
        if not read.settled:
            return []
        session, snapshot = self._session.frozen(), read.snapshot
        if session.settings is not self._settings and not self._dry_run:
            self._settings, self._settled = session.settings, {}
            retire_edited_rules(session.settings)
        rules = rules_of(session.settings, snapshot.root.config_path)
        pairs = [(rule, actor) for rule in rules for actor in dict.fromkeys(map(as_name, rule.actors))]
        done: list[Dispatched] = []
        notices: set[str] = set()
        for rule, actor in pairs:
            turn = _Turn(session, rule, self._board(read, actor))
            if self._settled.get((turn.key, actor)) != (turn.board, turn.today):
                done += self._serve(turn)
                notices |= turn.notices
        self._limited &= notices
        for run in all_runs(snapshot.root.config_path):
            if run.state in ("limit", "held") and run.name not in notices and not self._dry_run:
                run.remove()
        return done

    def _board(self, read: Board, actor: str) -> Board:
        """The same records and changes, as another actor sees them."""
        snapshot = read.snapshot
        viewer, now = self._session.acting_as(actor).viewer(snapshot.root), self._session.clock()
        old = self._boards.get(actor)
        same = old and old.snapshot.records_key == snapshot.records_key and old.code == read.code
        if not (old and same and old.viewer == viewer and now.timestamp() < queue(old).changes_at):
            self._boards[actor] = Board(snapshot, viewer, now, old, read.code)
        return self._boards[actor]

    def _serve(self, turn: "_Turn") -> Iterator[Dispatched]:
        saving, started = not self._dry_run, None
        with ExitStack() as starting:
            with (
                ledger_of(_command_key(turn.rule.command), saving=saving) as shared,
                ledger_of(turn.key, saving=saving) as ledger,
            ):
                due = turn.due(ledger, shared, existing=self._existing)
                if not due:
                    self._settled[turn.key, turn.actor] = turn.board, turn.today
                if self._dry_run:
                    yield from (Dispatched("due", turn.run_for(*each)) for each in due.items())
                    return
                if ledger.damaged or shared.damaged:
                    turn.tell("damaged", turn.run_for("", None), _DAMAGED)
                if due and turn.is_free(starting) and (started := turn.choose(ledger, shared, due)):
                    starting.enter_context(runner.starting(started))
                limit = turn.tell_of_waiting(ledger, due)
            if started:
                runner.start(turn.session, turn.board.snapshot.root, started)
        if started:
            yield Dispatched("started", started)
        if limit and limit.name not in self._limited:
            self._limited.add(limit.name)
            yield Dispatched("limit", limit)


class _Turn:
    """One rule and one actor, on one board."""

    def __init__(self, session: Session, rule: Rule, board: Board) -> None:
        self.session, self.rule, self.board = session, rule, board
        self.key = rule_key(rule, session.settings)
        self.actor = board.actor or ""
        self.today = _today(session)
        self.notices: set[str] = set()
        self._now = session.clock().timestamp()
        self._path = board.snapshot.root.config_path
        self._account = _account_key(self._path, self.actor)
        self._is_check = session.settings.commands[rule.command].is_check
        self._shared_account = _account_key(self._path, None if self._is_check else self.actor)
        """A check's result is the same for anyone."""

    def due(self, ledger: Ledger, shared: Ledger, *, existing: bool) -> dict[str, Job]:
        """`shared` is the command's ledger, which outlasts any edit of its rules."""
        snapshot, jobs = self.board.snapshot, jobs_for(self.rule, self.session.settings, self.board)
        needs = {entry: job.need for entry, job in jobs.items()}
        listed = all(store.counted for store in snapshot.stores.values()) and not self.board.code.trouble
        unread = [Path(file).stem for each in snapshot.stores.values() for file in each.contents.gaps.broken]
        if self._account not in ledger.accounts or shared.damaged:
            if not listed:  # we cannot yet tell what is there already
                return {}
            ledger.accounts[self._account] = Account(existing=dict.fromkeys(jobs, self.today), unread=unread)
        own = ledger.accounts[self._account]
        of_command = shared.accounts.setdefault(self._shared_account, Account())
        own.follow(needs, self.today)
        of_command.started = own.started | of_command.started
        of_command.follow({entry_for(need): need for need in queue(self.board).needs} | needs, self.today)
        if listed and not unread:
            own.unread = []
        ledger.starts = [at for at in ledger.starts if abs(self._now - at) < HOUR and not self._is_check]
        known = {*of_command.started, *(() if existing or self._is_check else own.existing)}
        return {entry: job for entry, job in jobs.items() if entry not in known}

    def is_free(self, held: ExitStack) -> bool:
        """Whether another run may start. Checks take turns, with each other and with landings."""
        if self.session.settings.commands[self.rule.command].worktree:
            held.enter_context(locked(FOLDERS.state / "agents" / "starting.lock", _PATIENCE_SECONDS))
            runs = (run for path in {*map(real, registered().values())} for run in all_runs(path))
            agents = [run for run in runs if run.worktree and run.state == "running"]
            if len(agents) >= self.session.settings.at_once:
                return False
        if not self._is_check:
            return not _running(self._path, self.rule.command, self.actor)
        with suppress(TimeoutError):
            held.enter_context(turn_to_test(self._path))
            results = results_of(self.session.runs(self.board.snapshot.root))
            return results == known_results(self.board) and not running_checks(self._path)
        return False

    def choose(self, ledger: Ledger, shared: Ledger, due: dict[str, Job]) -> Run | None:
        """Takes the first row that is still as it was read out of `due`, and notes it."""
        for entry, job in due.items() if len(ledger.starts) < self.rule.per_hour else ():
            opened = job.need and open_row(self.board.snapshot, job.need.subject)
            if not (opened and (opened.trouble or opened.outdated)):
                ledger.starts += [] if self._is_check else [self._now]
                shared.accounts[self._shared_account].started[entry] = self.today
                return self.run_for(entry, due.pop(entry))
        return None

    def tell_of_waiting(self, ledger: Ledger, due: dict[str, Job]) -> Run | None:
        """Says why rows wait, if someone should know. Returns the notice of a limit."""
        if not due:
            return None
        first = next(iter(due.items()))
        if len(ledger.starts) >= self.rule.per_hour:
            ending = f"is held back: its rule has reached {self.rule.per_hour} runs in an hour"
            return self.tell("limit", self.run_for(*first, asking_git=False), ending)
        waiting_since = min(job.need.since if job.need else self._now for job in due.values())
        for run in _running(self._path, self.rule.command, self.actor):
            quiet = self._now - max(waiting_since, self._last_sign(run))
            if quiet >= self.board.viewer.stall_seconds:
                ending = f"holds up other rows, and has shown no sign of life for {duration(quiet)}"
                self.tell("held", replace(run, entry=run.name, output=end_of(run.log, 2000)), ending)
        return None

    def tell(self, state: Literal["limit", "held", "damaged"], about: Run, ending: str) -> Run:
        """A notice stays as it was first written, so that it is one row, and stays dismissed."""
        name = f"{state}-{name_for(self.key, self.actor, about.entry if state == 'held' else '')[:8]}"
        notice = replace(about, state=state, ending=ending, name=name, at=stamp(self.session.clock()))
        self.notices.add(name)
        if state == "damaged" or not notice.path.exists():
            notice.save()
        return notice

    def run_for(self, entry: str, job: Job | None, *, asking_git: bool = True) -> Run:
        need = job.need if job else None
        opened = need and open_row(self.board.snapshot, need.subject)
        changes = [job.change] if job and job.change else []
        if opened and asking_git and not changes:
            changes = runner.changes_of(Surveyor(self.session), self.board, opened)
        reason = need.reason if need else ""
        change, answers = changes[0] if changes else None, job.answers if job else ()
        run = runner.new_run(self.session, self.board, self.rule.command, opened, reason, change, answers)
        return replace(run, rule=self.key, entry=entry)

    def _last_sign(self, run: Run) -> float:
        signs = [epoch(run.at)]
        with suppress(OSError):
            signs += [facts.st_mtime] if (facts := run.log.stat()).st_size else []
        if (row := self.board.row(REQUESTS, run.record)) and not run.commit:
            signs.append(signs_of_life(self.board, row).get(run.actor, 0))
        return max(signs)


def run_again(session: Session, root: Root, old: Run) -> None:
    """With the same values, and the command as the settings have it now. Raises `GuildboardError`."""
    if old.command not in session.settings.commands:
        raise RefusedError(f"your settings no longer have the command {old.command}")
    if old.state in ("held", "damaged", "refused"):
        raise RefusedError("this row is only a notice")
    recipe = session.settings.commands[old.command].digest if old.recipe or old.tree else ""
    run = replace(old, state="running", ending="", output="", processes=[], recipe=recipe)
    run = replace(run, at=stamp(session.clock()), name=new_name())
    with ExitStack() as starting:
        with ledger_of(_command_key(old.command)) as shared:
            if not ((now := read_run(old.path)) and now.needs_a_fix):
                raise RefusedError("it has been dealt with meanwhile")
            if old.rule and _running(root.config_path, old.command, old.actor):
                raise RefusedError(f"its rule is running {old.command} for {old.actor} just now")
            if old.rule:
                account = _account_key(root.config_path, None if old.commit else old.actor)
                shared.accounts.setdefault(account, Account()).started[old.entry] = _today(session)
            starting.enter_context(runner.starting(run))
            old.remove()
        runner.start(session, root, run)


def _today(session: Session) -> int:
    return int(session.clock().timestamp() // DAY)


def _command_key(command: str) -> str:
    return f"command-{command}"


def _account_key(config_path: Path, actor: str | None) -> str:
    return name_for(os.path.realpath(config_path), actor)


def _running(config_path: Path, command: str, actor: str) -> list[Run]:
    """Those that a rule has started."""
    by_rules = (run for run in all_runs(config_path) if run.rule and run.state == "running")
    return [run for run in by_rules if (run.command, run.actor) == (command, actor)]
