"""A request: work that someone proposes, someone approves and someone executes."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from guildboard.core.base.text import trim
from guildboard.core.kinds import REQUESTS, VERDICT_ALIASES, VERDICT_WORDS, Place
from guildboard.core.records import fields as f
from guildboard.core.records.base import Entry, Identified, Raw, Warn, entry

STATES = f.Vocabulary(REQUESTS.states, tolerated=REQUESTS.tolerated)
LIVE_STATES = REQUESTS.live
CLOSURE_KEYS = {"completed": "completion_note", "denied": "deny_reason", "failed": "failure_reason"}
CLAIM_KEYS = ("claimed_by", "claimed_at", "claim_note", "claimed_by_session")
WITNESS_KEYS = ("witnesses", "witness_notes", "witness_sessions", "witness_updated_at")
VERDICTS = f.Vocabulary(VERDICT_WORDS, VERDICT_ALIASES, open_ended=True)
_SLICE_STATES = ("pending", "completed", "failed", "unknown")
LEGACY_EXECUTOR_KEYS = ("executor", "executor_actual", "executor_preferred")


@entry
class Transition(Entry):
    state: Annotated[str, STATES]
    by: f.Who = "unknown"
    at: f.Time = None
    note: f.MaybeText = None
    invoked_by: f.MaybeWho = None
    executing_at_cwd: f.MaybeText = None
    cliff: f.MaybeText = None


@entry
class Review(Entry):
    by: f.Name
    lense: f.Text = ""
    verdict: Annotated[str, VERDICTS]
    comment: f.Text = ""
    at: f.Time = None
    invoked_by: f.MaybeWho = None


@entry
class Thank(Entry):
    by: f.Name
    to: f.Name
    at: f.Time = None
    reason: f.MaybeText = None
    invoked_by: f.MaybeWho = None


@entry
class Executor(Entry):
    """An executor and their slice. One stored as a bare name has the status `unknown`."""

    name: f.Name
    status: f.Text = "unknown"
    completed_at: f.Time = None
    note: f.MaybeText = None

    @property
    def open(self) -> bool:
        return self.status in ("pending", "unknown")


class Request(Identified):
    id: Annotated[str, f.identifier()]
    from_: f.Name = Field(alias="from")
    action: f.Text
    reason: f.Text
    state: Annotated[str, STATES]
    created_at: f.Time = None
    status_log: Annotated[tuple[Transition, ...], f.entries(Transition)] = ()
    reviews: Annotated[tuple[Review, ...], f.entries(Review)] = ()
    thanks: Annotated[tuple[Thank, ...], f.entries(Thank)] = ()
    executors: Annotated[tuple[Executor, ...], f.entries(Executor)] = ()
    auto_review: f.MaybeName = None
    target: f.MaybeText = None
    depth: f.Text = "standard"
    with_: f.Names = Field(default=(), alias="with")
    promoted_from: f.MaybeText = None
    source_agora_play: f.MaybeText = None
    supersedes: f.MaybeText = None
    opened_by_session: f.MaybeText = None
    requires_worktree_isolation: f.Flag = False
    template: f.MaybeText = None
    template_version: Any = None
    gate_required_acknowledged: f.MaybeFlag = None
    claimed_by: f.MaybeName = None
    claimed_at: f.Time = None
    claim_note: f.MaybeText = None
    claimed_by_session: f.MaybeText = None
    witnesses: f.Names = ()
    witness_notes: f.TextMap = None
    witness_sessions: f.TextMap = None
    witness_updated_at: f.TextMap = None
    mutation_seq: f.Whole = 0
    completion_note: f.MaybeText = None
    deny_reason: f.MaybeText = None
    failure_reason: f.MaybeText = None
    cliff: f.MaybeText = None
    sliced: bool = Field(default=False, alias="<sliced>", exclude=True)
    """Whether it lists `executors`, and so belongs to a guild in which each closes their own slice."""

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        for key, absent in (("action", "(no action)"), ("reason", "(no reason)")):
            text = raw.get(key, "")
            if isinstance(text, str):
                raw[key] = trim(text) or absent
        if not raw.get("state"):
            raw["state"] = place.folder if place.folder in (*STATES.words, *STATES.tolerated) else "pending"
        if "created" in raw:
            raw.setdefault("created_at", raw.pop("created"))
        if "template" in raw:
            raw.setdefault("template_version", 1)
            raw.setdefault("gate_required_acknowledged", True)
        if "depth" in raw:
            raw["depth"] = str(raw["depth"]).strip().lower()
            if raw["depth"] not in ("shallow", "standard", "deep"):
                warn(f"`depth` {raw.pop('depth')} is not shallow, standard or deep; read as standard")
        _lift_executors(raw)
        _lift_closure(raw, warn)
        if not raw.keys().isdisjoint(CLAIM_KEYS + WITNESS_KEYS):
            _lift_stakes(raw)

    def doubts(self, place: Place) -> Iterator[str]:
        yield from super().doubts(place)
        if place.folder not in STATES.words:
            yield f"guild-cli does not list requests in {place.folder or 'the top of the store'}"
        elif self.state != place.folder:
            yield f"`state` is {self.state}, but the file is in {place.folder}/"

    @property
    def revision(self) -> int:
        return len(self.status_log) + len(self.reviews) + len(self.thanks) + self.mutation_seq

    @property
    def live(self) -> bool:
        return self.state in LIVE_STATES

    @property
    def authors(self) -> tuple[str, ...]:
        return (self.from_, *self.with_)

    @property
    def state_since(self) -> str | None:
        """A slice that closes adds an entry in the same state, so this is the first of the last run."""
        state, since = self.state, None
        for step in reversed(self.status_log):
            if step.state != state:
                break
            since = step.at
        return since

    @property
    def workers(self) -> list[str]:
        """Whose part of the work is open. With no executors, the work is the author's."""
        if self.state not in ("approved", "executing"):
            return []
        return [each.name for each in self.executors if each.open] if self.executors else [self.from_]

    @property
    def failure(self) -> str:
        """Why it failed. A wave's closing note is fixed text, and the reasons sit on the slices."""
        reasons = [each.note for each in self.executors if each.status == "failed" and each.note]
        last_note = self.status_log[-1].note if self.status_log else None
        return "; ".join(reasons) or last_note or self.failure_reason or ""

    @property
    def objections(self) -> list[Review]:
        """The concerns and rejections that no later ok of the same reviewer has taken back."""
        last_ok = {each.by: n for n, each in enumerate(self.reviews) if each.verdict == "ok"}
        return [each for n, each in enumerate(self.reviews) if n > last_ok.get(each.by, -1)]

    def slice_of(self, name: str | None) -> Executor | None:
        return next((executor for executor in self.executors if executor.name == name), None)


def _lift_executors(raw: Raw) -> None:
    legacy = [raw.pop(key) for key in LEGACY_EXECUTOR_KEYS if key in raw]
    listed = raw.get("executors")
    if not isinstance(listed, list):
        listed = listed.split(",") if isinstance(listed, str) else [listed] if listed else legacy[:1]
    by_name: dict[str, Raw] = {}
    for item in listed:
        if not isinstance(item, dict):
            item = {"name": item}
        elif item.get("status") not in _SLICE_STATES:
            status = str(item.get("status")).strip().lower()
            item = {**item, "status": status if status in _SLICE_STATES else "unknown"}
        if name := str(item.get("name")).strip().lower():
            by_name.setdefault(name, item)
    raw["<sliced>"] = bool(raw.get("executors") and by_name)
    raw["executors"] = list(by_name.values())


def _lift_closure(raw: Raw, warn: Warn) -> None:
    key = CLOSURE_KEYS.get(str(raw["state"]).lower())
    log = raw.get("status_log")
    if key not in raw or not isinstance(log, list) or not log or not isinstance(log[-1], dict):
        return
    note = log[-1].get("note")
    if note is None:
        raw["status_log"] = [*log[:-1], {**log[-1], "note": raw[key]}]
        return
    if note != raw[key]:
        warn(f"`{key}` disagrees with the last log entry, which wins. It says: {raw[key]}")
    raw[key] = note


def _lift_stakes(raw: Raw) -> None:
    if not all(isinstance(raw.get(key), str) for key in CLAIM_KEYS[:2]):
        for key in CLAIM_KEYS:
            raw.pop(key, None)
    names: dict[str, None] = {}
    if isinstance(raw.get("witnesses"), list):
        names = dict.fromkeys(str(name).strip().lower() for name in raw["witnesses"] if name)
        raw["witnesses"] = list(names)
    for key in WITNESS_KEYS[1:]:
        if isinstance(raw.get(key), dict):
            raw[key] = {name: value for name, value in raw[key].items() if str(name).lower() in names}
