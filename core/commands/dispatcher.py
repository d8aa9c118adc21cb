"""Runs each rule's command once for every row that enters the Needs me of one of its actors."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from guildboard.core.commands import runner
from guildboard.core.commands.ledger import Account, Ledger, entry_for, ledger_of
from guildboard.core.errors import RefusedError, SettingError, UsageError
from guildboard.core.folders import name_for
from guildboard.core.git import real
from guildboard.core.session import Session
from guildboard.core.store.config import default_config
from guildboard.core.store.opened import open_row
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.text import as_name
from guildboard.core.times import DAY, HOUR, stamp
from guildboard.core.user.registry import read_registry
from guildboard.core.user.runs import Run, read_runs
from guildboard.core.user.settings import Rule, settings_path
from guildboard.core.user.yaml_files import mistake
from guildboard.core.views.board import Board
from guildboard.core.views.needs import Need, queue
from guildboard.core.views.query import expanded, matching_rows


class Dispatched(NamedTuple):
    what: Literal["due", "started", "limit"]
    run: Run


def check_filters(session: Session) -> None:
    """Raises `BadConfigError`, which names the rule's line."""
    for number, rule in enumerate(session.settings.rules):
        nowhere = Reader(Root(Path(), default_config(Path()))).snapshot
        board = Board(nowhere, session.acting_as(rule.actors[0]).viewer(nowhere.root), session.clock())
        try:
            matching_rows(board, "needs-me", expanded(rule.filter, session.settings.filters))
        except UsageError as error:
            raise mistake(settings_path(), SettingError(("rules", number, "filter"), str(error))) from None


def registered() -> dict[str, Path]:
    with suppress(FileNotFoundError):
        return read_registry().roots
    return {}


def rules_of(session: Session, config_path: Path) -> list[Rule]:
    """None for a root that is not registered, since it may be someone else's."""
    names = [name for name, path in registered().items() if real(path) == real(config_path)]
    return [rule for rule in session.settings.rules if names and rule.root in ("*", *names)]


class Dispatcher:
    """For one root."""

    def __init__(self, session: Session, *, existing: bool = False, dry_run: bool = False) -> None:
        self._session = session
        self._existing = existing
        self._dry_run = dry_run
        self._boards: dict[str, Board] = {}
        self._settled: dict[tuple[str, str], object] = {}
        """For a rule and an actor: the board and the day on which nothing was due."""

    def step(self, snapshot: Snapshot) -> list[Dispatched]:
        """Starts what is due. Raises `BadConfigError`."""
        rules = rules_of(self._session, snapshot.root.config_path) if snapshot.settled else []
        pairs = [(rule, actor) for rule in rules for actor in dict.fromkeys(map(as_name, rule.actors))]
        return [each for rule, actor in pairs for each in self._serve(rule, self._board(snapshot, actor))]

    def _board(self, snapshot: Snapshot, actor: str) -> Board:
        viewer, now = self._session.acting_as(actor).viewer(snapshot.root), self._session.clock()
        old = self._boards.get(actor)
        same = old and (old.snapshot.change_key, old.viewer) == (snapshot.change_key, viewer)
        if not (old and same and now.timestamp() < queue(old).changes_at):
            self._boards[actor] = Board(snapshot, viewer, now, old)
        return self._boards[actor]

    def _serve(self, rule: Rule, board: Board) -> Iterator[Dispatched]:
        key, actor = _rule_key(rule), board.actor or ""
        root, today = board.snapshot.root, _today(self._session)
        if self._settled.get((key, actor)) == (board, today):
            return
        rows = self._matching(rule, board)
        with ledger_of(key, saving=not self._dry_run) as ledger:
            due = self._due(ledger, board, rows, today)
            runs = read_runs(root.config_path)
            if not due:
                self._settled[key, actor] = board, today
            # A rule that is in trouble would only answer each failure with another.
            if any(run.state != "running" and run.command == rule.command for run in runs):
                due = {entry: need for entry, need in due.items() if need.subject.kind != "run"}
            if self._dry_run:
                yield from (Dispatched("due", self._run(rule, board, *each)) for each in due.items())
                return
            if _is_busy(runs, key, actor):
                return
            chosen = self._choose(rule, board, ledger, due, today)
        if chosen and chosen.what == "started":
            runner.start(self._session, root, chosen.run)
        yield from filter(None, [chosen])

    def _matching(self, rule: Rule, board: Board) -> dict[str, Need]:
        settings = self._session.settings
        kinds = settings.commands[rule.command].kinds
        rows = matching_rows(board, "needs-me", expanded(rule.filter, settings.filters))
        needs = (row for row in rows if isinstance(row, Need) and (not kinds or row.subject.kind in kinds))
        return {entry_for(need): need for need in needs}

    def _due(self, ledger: Ledger, board: Board, rows: dict[str, Need], today: int) -> dict[str, Need]:
        stores = board.snapshot.stores.values()
        name = _account_key(str(board.snapshot.root.config_path), board.actor)
        listed = all(store.counted for store in stores) and not board.snapshot.code.trouble
        unread = [Path(file).stem for store in stores for file in store.contents.gaps.broken]
        if name not in ledger.accounts:
            if not listed:  # we cannot yet tell what is there already
                return {}
            ledger.accounts[name] = Account(existing=dict.fromkeys(rows, today), unread=unread)
        account = ledger.accounts[name]
        account.follow(rows, today)
        if listed and not unread:
            account.unread = []
        known = account.started.keys() | (() if self._existing else account.existing.keys())
        return {entry: need for entry, need in rows.items() if entry not in known}

    def _choose(
        self, rule: Rule, board: Board, ledger: Ledger, due: dict[str, Need], today: int
    ) -> Dispatched | None:
        """Notes the first row that is still as it was read."""
        now = self._session.clock().timestamp()
        current = ((entry, need) for entry, need in due.items() if _is_current(board, need))
        first = next(current, None)
        if first is None:
            return None
        ledger.starts = [at for at in ledger.starts if abs(now - at) < HOUR]
        limit_name = f"limit-{_rule_key(rule)[:8]}"
        if len(ledger.starts) >= rule.per_hour:
            if abs(now - ledger.limited_at) < HOUR:
                return None
            ledger.limited_at = now
            ending = f"is held back: its rule has reached {rule.per_hour} runs in an hour"
            run = replace(self._run(rule, board, *first), state="limit", ending=ending, name=limit_name)
            run.save()
            return Dispatched("limit", run)

        run = self._run(rule, board, *first)
        replace(run, name=limit_name).remove()
        runner.note_as_starting(run)
        ledger.starts.append(now)
        ledger.accounts[_account_key(run.root, run.actor)].started[run.entry] = today
        return Dispatched("started", run)

    def _run(self, rule: Rule, board: Board, entry: str, need: Need) -> Run:
        opened = open_row(board.snapshot, need.subject)
        run = runner.new_run(self._session, board, rule.command, opened, need.reason)
        return replace(run, rule=_rule_key(rule), entry=entry)


def run_again(session: Session, root: Root, old: Run) -> None:
    """With the same values, and the command as the settings have it now. Raises `GuildboardError`."""
    if old.command not in session.settings.commands:
        raise RefusedError(f"your settings no longer have the command {old.command}")
    run = Run(old.root, old.command, old.actor, stamp(session.clock()), old.values, old.rule, old.entry)
    with ledger_of(old.rule or "keys") as ledger:
        if not old.path.exists():
            raise RefusedError("it has been dealt with meanwhile")
        if old.rule and _is_busy(read_runs(root.config_path), old.rule, old.actor):
            raise RefusedError(f"its rule is running {old.command} for {old.actor} just now")
        if account := ledger.accounts.get(_account_key(old.root, old.actor)):
            account.started[old.entry] = _today(session)
        runner.note_as_starting(run)
        old.remove()
    runner.start(session, root, run)


def _today(session: Session) -> int:
    return int(session.clock().timestamp() // DAY)


def _rule_key(rule: Rule) -> str:
    return name_for(rule.root, rule.filter, rule.command)


def _account_key(config_path: str, actor: str | None) -> str:
    return name_for(os.path.realpath(config_path), actor)


def _is_busy(runs: tuple[Run, ...], rule: str, actor: str) -> bool:
    return any((run.state, run.rule, run.actor) == ("running", rule, actor) for run in runs)


def _is_current(board: Board, need: Need) -> bool:
    """A row that has waited its turn may have left since the root was read."""
    opened = open_row(board.snapshot, need.subject)
    return not (opened.trouble or opened.outdated)
