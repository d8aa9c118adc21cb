"""Every kind of record, declared once. Nothing here needs the models, so it is cheap to import."""

import re
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, Literal, NamedTuple

from guildboard.core.base.text import NAME

SEVERITY_ALIASES = {
    **dict.fromkeys(("crit", "c"), "critical"),
    **dict.fromkeys(("hi", "h"), "high"),
    **dict.fromkeys(("medium", "mid", "m"), "med"),
    **dict.fromkeys(("lo", "l"), "low"),
}
VERDICT_ALIASES = {
    **dict.fromkeys(("approve", "approved", "pass", "passed", "lgtm", "yes", "y"), "ok"),
    **dict.fromkeys(("concerned", "concerning", "worry", "worried", "warn", "warning"), "concern"),
    **dict.fromkeys(("rejected", "block", "blocked", "no", "n", "veto"), "reject"),
}
SEVERITY_WORDS = ("critical", "high", "med", "low")
GRAVE_SEVERITIES = SEVERITY_WORDS[:2]
VERDICT_WORDS = ("ok", "concern", "reject")
SLUG = r"[a-z][a-z0-9-]{0,63}"
DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
DAY_AND_NUMBER = rf"{DAY}-[0-9]{{3,4}}"


class Numbering(NamedTuple):
    """Ids of the form `<prefix>YYYY-MM-DD-<number>`."""

    prefix: str = ""
    digits: int = 4
    """How many a new id has."""
    lowest_free: bool = False
    """A new id fills the day's first gap and has three digits. Otherwise it follows the day's highest."""

    @property
    def pattern(self) -> str:
        return self.prefix + (rf"{DAY}-[0-9]{{3}}" if self.lowest_free else DAY_AND_NUMBER)


class Place(NamedTuple):
    """Where a file sits in its store; several defaults come from it."""

    folder: str
    stem: str


class Kind(NamedTuple):
    source_id: str
    """Its name in an envelope."""
    model_name: str
    """Within `core/records`."""
    noun: str
    """The `kind` of its rows, and the name of its modules in `core/rows` and `core/details`."""
    ids: Numbering | str
    """How ids are numbered, or the pattern of a name."""
    states: tuple[str, ...] = ()
    tolerated: tuple[str, ...] = ()
    """Other states that a row can have. They are not counted unless they occur."""
    live: tuple[str, ...] = ()
    """The state folders of open work, which a large root shows first."""
    filter_keys: tuple[str, ...] = ()
    folders: Literal["none", "state", "game"] = "none"
    """What the folders inside the store stand for."""
    suffix: str = "yaml"
    movable: bool = False
    """Whether the config's `paths` can move the store."""
    capped: bool = False
    """Whether guild-cli stops listing a large directory."""
    counted: bool = False
    """Whether `status` counts its states."""
    in_directory: bool = True
    """False for a kind that has a pane of its own."""
    linked: bool = True
    """Whether an id in prose can mean a record of this kind."""
    replaced_by: str = ""
    """An environment variable with which guild-cli keeps these records elsewhere."""

    def __hash__(self) -> int:
        return hash(self.source_id)

    @property
    def directory(self) -> str:
        """Under the content root."""
        return self.source_id.replace("_", "/")

    @property
    def listed_as(self) -> str:
        """Its name for `list`, and in `counts`. There, `inbox` is only the actor's own."""
        return "all-mail" if self.source_id == "inbox" else self.source_id.rpartition("_")[2]

    @property
    def nested(self) -> bool:
        return self.folders != "none"

    @property
    def lifecycle(self) -> tuple[str, ...]:
        """The folders that a record moves through, in order."""
        return self.states if self.folders == "state" else ()

    @property
    def numbering(self) -> Numbering | None:
        return self.ids if isinstance(self.ids, Numbering) else None

    @property
    def file_name(self) -> re.Pattern[str]:
        """The names that guild-cli lists."""
        return _file_name(self.ids, self.suffix)

    @property
    def model(self) -> Any:
        """Imported on first use: a read that parses nothing needs none."""
        return _model(f"guildboard.core.records.{self.model_name}")

    def code(self, package: Literal["rows", "details"]) -> ModuleType:
        return _module(f"guildboard.core.{package}", self.noun)


_model = cache(resolve_name)


@cache
def _module(package: str, noun: str) -> ModuleType:
    """The kinds that take only a few lines share the module `short`."""
    return import_module(f"{package}.{noun if find_spec(f'{package}.{noun}') else 'short'}")


@cache
def _file_name(ids: Numbering | str, suffix: str) -> re.Pattern[str]:
    stem = ids if isinstance(ids, str) else ids.pattern
    return re.compile(rf"{stem}\.{suffix}")


# The config can move gate's own stores, and gate lists them only so far. Work has a pane and is counted.
_of_gate = partial(Kind, movable=True, capped=True)
_work = partial(Kind, counted=True, in_directory=False)
_work_of_gate = partial(_work, movable=True, capped=True)
KINDS: tuple[Kind, ...] = (
    MEMBERS := _of_gate(
        "members",
        model_name="member.Member",
        noun="member",
        ids=NAME.pattern,
        states=("active", "inactive", "host"),
        tolerated=("rejected",),
    ),
    REQUESTS := _work_of_gate(
        "requests",
        model_name="request.Request",
        noun="request",
        ids=Numbering(),
        states=("pending", "approved", "executing", "completed", "failed", "denied"),
        tolerated=("cancelled",),
        live=("pending", "approved", "executing"),
        filter_keys=("executor", "lense", "verdict"),
        folders="state",
    ),
    ISSUES := _work_of_gate(
        "issues",
        model_name="issue.Issue",
        noun="issue",
        ids=Numbering("i-"),
        states=("open", "in_progress", "deferred", "resolved"),
        tolerated=("wontfix",),
        filter_keys=("severity", "area"),
    ),
    INBOXES := Kind(
        "inbox",
        model_name="member.Inbox",
        noun="message",
        ids=NAME.pattern,
        states=("unread", "read"),
        filter_keys=("to",),
        movable=True,
        in_directory=False,
    ),
    GAMES := Kind("agora_games", "agora.Game", "game", SLUG, ("quest", "sandbox"), filter_keys=("game",)),
    PLAYS := _work(
        "agora_plays",
        model_name="agora.Play",
        noun="play",
        ids=Numbering(digits=3),
        states=("playing", "suspended", "concluded"),
        filter_keys=("game",),
        folders="game",
    ),
    REVIEWS := _work(
        "devil_reviews",
        model_name="devil.DevilReview",
        noun="review",
        ids=Numbering("rev-", digits=3),
        states=("open", "concluded"),
        tolerated=("suspended", "paused"),
        filter_keys=("severity", "lense"),
    ),
    LENSES := Kind(
        "devil_lenses",
        model_name="devil.Lense",
        noun="lense",
        ids=SLUG,
        states=("custom", "bundled", "config"),
        filter_keys=("lense",),
        suffix="ya?ml",
    ),
    CTX := Kind(
        "ctx",
        model_name="notes.Ctx",
        noun="ctx",
        ids=Numbering("ctx-", digits=3, lowest_free=True),
        states=("fact", "superseded"),
        filter_keys=("tag",),
    ),
    SESSIONS := _of_gate(
        "sessions",
        model_name="notes.SessionEvent",
        noun="session",
        ids=Numbering(digits=3),
        states=("rest", "wake", "farewell"),
        linked=False,
    ),
    OBSERVATIONS := _of_gate("observations", "notes.Observation", "observation", Numbering("o-"), ("rom",)),
    DELTA := Kind(
        "delta",
        model_name="notes.Delta",
        noun="delta",
        ids=Numbering("delta-", digits=3, lowest_free=True),
        states=("pending", "delivered"),
        filter_keys=("to",),
        replaced_by="GUILD_DELTA_LEDGER",
    ),
)
BY_SOURCE = {kind.source_id: kind for kind in KINDS}


class Trouble(NamedTuple):
    """A kind of row that has no record, and is in Needs me to be fixed."""

    remedies: dict[str, str]
    rings: bool = False


TROUBLES = {
    "problem": Trouble({"edit": "edit"}),
    "run": Trouble({"start": "run it again", "deny": "dismiss"}, rings=True),
}

BUNDLED_LENSES = (
    *("injection", "injection-parser", "path-network", "auth-access", "memory-safety", "crypto"),
    *("deserialization", "protocol-encoding", "supply-chain", "composition", "temporal", "coherence"),
)
