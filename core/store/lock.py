"""Reading `.guild-lock`, and judging its holder by guild-cli's reclaim rules."""

import json
import math
import os
import platform
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from guildboard.core.base.errors import DeniedError, UnreadableError
from guildboard.core.base.text import headline
from guildboard.core.base.times import fine_duration, parse_time, ticking
from guildboard.core.store.files import read_file

LOCK_NAME = ".guild-lock"
FIELDS = ("actor", "passage", "verb", "pid", "ppid", "started_at", "host", "cwd", "guild_cli_version")
LONG_HOLD_SECONDS = 10
MALFORMED_GRACE_SECONDS = 2
_MAX_BYTES = 2**20
_State = Literal["free", "held", "stale"]


class Lock(NamedTuple):
    """The lock as seen at one moment."""

    read_at: datetime
    state: _State = "free"
    rule: str = ""
    """The reclaim rule that decided `state`, in words."""
    holder: dict[str, Any] = {}
    """The payload's known fields. Untrusted text."""
    since: datetime | None = None
    identity: tuple[int, bytes] | None = None
    """Tells this lock file from the next."""
    malformed: bool = False

    def held_for(self, now: datetime) -> float:
        return max(0.0, (now - self.since).total_seconds()) if self.since else 0.0

    def stuck(self, now: datetime) -> bool:
        return self.state == "stale" or self.held_for(now) > LONG_HOLD_SECONDS

    @property
    def who(self) -> str:
        return holder_name(self.holder)

    @property
    def on_another_host(self) -> bool:
        return self.holder.get("host") not in (None, "", platform.node())

    def time_held(self, now: datetime, *, still: bool = False) -> str:
        seconds = int(self.held_for(now))
        return ticking(seconds, still=True) if still else fine_duration(seconds)

    def describe(self, now: datetime, *, still: bool = False) -> str:
        if self.state == "free":
            return "free"
        stale = "stale: " if self.state == "stale" else ""
        remote = " (another host: unreliable)" if self.on_another_host else ""
        return f"{self.who} {self.time_held(now, still=still)}, {stale}{self.rule}{remote}"


def holder_name(holder: dict[str, Any]) -> str:
    said = (headline(str(holder.get(key) or ""), 40) for key in ("actor", "passage", "verb"))
    return " ".join(filter(None, said)) or "unknown holder"


def read_lock(content_root: Path, now: datetime) -> Lock:
    """Never raises: whatever sits at the lock's path is a lock in some state."""
    path = content_root / LOCK_NAME
    data, holder, flaw = b"", {}, ""
    try:
        facts = os.lstat(path)
    except OSError:
        return Lock(now)
    try:
        data = read_file(path, _MAX_BYTES)
        holder = _payload(data)
    except FileNotFoundError:
        return Lock(now)
    except DeniedError:
        since = _from_mtime(facts.st_mtime, now)
        if _before_boot(datetime.fromtimestamp(max(0, facts.st_mtime), now.tzinfo)):
            return Lock(now, "stale", "taken before boot", {}, since, (facts.st_ino, b""))
        return Lock(now, "held", "we may not read it", {}, since, (facts.st_ino, b""))
    except UnreadableError as error:
        flaw = error.cause
    pid = holder.get("pid")
    if not flaw and (type(pid) is not int or not 0 < pid < 2**31):
        flaw = "has no usable pid"
    started = parse_time(str(holder.get("started_at")))
    malformed: tuple[_State, str] = "stale", f"malformed, {flaw}"
    state, rule = malformed if flaw else _judge(holder["pid"], started, now)
    # guild-cli creates the file and fills it a moment later.
    if flaw and abs(now.timestamp() - facts.st_mtime) < MALFORMED_GRACE_SECONDS:
        state, rule = "held", "being written"
    since = started or _from_mtime(facts.st_mtime, now)
    return Lock(now, state, rule, holder, since, (facts.st_ino, data), bool(flaw))


def _from_mtime(mtime: float, now: datetime) -> datetime:
    return datetime.fromtimestamp(min(max(mtime, 0), now.timestamp()), now.tzinfo)


def _payload(data: bytes) -> dict[str, Any]:
    if not data.strip():
        raise UnreadableError("is empty")
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        raise UnreadableError("is not JSON") from None
    if not isinstance(payload, dict):
        raise UnreadableError("is not a JSON object")
    return {key: _scalar(payload[key]) for key in FIELDS if key in payload}


def _scalar(value: Any) -> Any:
    """Small, and safe to put in JSON again."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if isinstance(value, int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    text = value if isinstance(value, str) else f"({type(value).__name__})"
    return text[:4096].encode(errors="backslashreplace").decode()


def _before_boot(moment: datetime) -> bool:
    import psutil  # slow to import, and most roots are not locked

    return moment.timestamp() < psutil.boot_time() - 1  # which is known only to the second


def _judge(pid: int, started: datetime | None, now: datetime) -> tuple[_State, str]:
    import psutil

    if started and _before_boot(started):
        return "stale", "taken before boot"
    if pid in (os.getpid(), os.getppid()):
        return "held", "pid alive"
    if not psutil.pid_exists(pid):
        return "stale", "pid dead"
    limit = os.environ.get("GUILD_LOCK_MAX_AGE_MS", "")
    if started and limit.isdecimal() and 0 < int(limit) < (now - started).total_seconds() * 1000:
        return "stale", "older than GUILD_LOCK_MAX_AGE_MS"
    return "held", "pid alive"
