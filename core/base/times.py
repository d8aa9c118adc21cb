"""The clock, guild-cli's timestamps, and how long ago things were."""

import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from guildboard.core.base.errors import UsageError

Clock = Callable[[], datetime]

MINUTE, HOUR, DAY = 60, 3600, 86400
_UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_UNIT = "s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?"
_SPAN = rf"([0-9]{{1,6}}(?:\.[0-9]{{1,3}})?) ?({_UNIT})"
_DAY_AND_TIME = re.compile(
    r"(?P<day>[a-z]+|[0-9]{4}-[0-9]{2}-[0-9]{2})? ?"
    r"(?:(?P<hour>[0-9]{1,2})(?::(?P<minute>[0-9]{2}))? ?(?P<half>am|pm)?)?"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MORNING_HOUR = 9

UNKNOWN_TIME = 0.0
"""What `epoch` gives for a missing or unparsable time, so that it sorts as the oldest."""


def utc_now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime) -> str:
    """Format as guild-cli does: UTC, milliseconds and `Z`."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def stamp_of(seconds: float) -> str | None:
    """None for an unknown time, or one that no calendar has."""
    try:
        return stamp(datetime.fromtimestamp(seconds, UTC)) if seconds > UNKNOWN_TIME else None
    except (OverflowError, OSError, ValueError):
        return None


def parse_time(text: str | None) -> datetime | None:
    """Read an ISO 8601 time. One with no offset is taken as UTC."""
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@lru_cache(maxsize=64)  # a row asks for each of its times several times
def epoch(text: str | None) -> float:
    moment = parse_time(text)
    return moment.timestamp() if moment else UNKNOWN_TIME


def parse_span(text: str) -> int | None:
    """`30m` or `2d`, in seconds."""
    span = re.fullmatch(r"([0-9]{1,9})([smhdw])", text)
    return int(span[1]) * _UNITS[span[2]] if span else None


def parse_moment(text: str, now: datetime, what: str) -> float:
    """A span before `now`, or a local date or time, as a user types it. Raises `UsageError`."""
    if (span := parse_span(text.strip().lower())) is not None:
        return now.timestamp() - span
    if (moment := parse_time_typed(text)) is None:
        raise UsageError(f"{what}{text[:30]} is neither a span (30m, 2d) nor a date (2026-12-01)")
    return moment


def parse_time_typed(text: str) -> float | None:
    """Unlike a record's time, one with no offset is local."""
    try:
        return datetime.fromisoformat(text.strip().upper()).astimezone().timestamp()
    except (ValueError, OverflowError):
        return None


def parse_future(typed: str, now: datetime) -> float:
    """A span from now, a local time of day, a weekday or a date. Raises `UsageError` with the cause."""
    if re.search(r"[0-9]\s*M(?![A-Za-z])", typed) and not re.search("[0-9]H", typed):
        raise UsageError("M could be minutes or months; write m or min, or a number of weeks")
    text = " ".join(unicodedata.normalize("NFKC", typed).lower().split())
    if re.fullmatch(f"(?:{_SPAN} ?)+", text):
        spans = (float(size) * _UNITS[unit[0]] for size, unit in re.findall(_SPAN, text))
        moment = now.timestamp() + sum(spans)
    else:
        here = now.astimezone().replace(tzinfo=None)
        moment = _on_a_day(text, here) or parse_time_typed(text) or UNKNOWN_TIME
    if not stamp_of(moment):
        raise UsageError("that is no time; try 2 hours, 1h30m, 14:00, 9am, monday or 2027-01-04")
    if moment <= now.timestamp():
        raise UsageError("that time has passed")
    return moment


def _on_a_day(text: str, here: datetime) -> float | None:
    """A day alone means its morning. A time or a weekday alone means the next one."""
    found = _DAY_AND_TIME.fullmatch(text)
    if not (text and found) or (found["hour"] and not (found["minute"] or found["half"])):
        return None
    day, hour = found["day"] or "", int(found["hour"] or _MORNING_HOUR)
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "pm") if 1 <= hour <= 12 else 24
    weekday = next((n for n, name in enumerate(_WEEKDAYS) if day in (name, name[:3])), None)
    try:
        base = datetime.fromisoformat(day) if day[:1].isdigit() else here
        moment = base.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
        if weekday is not None:
            return (moment + timedelta(days=(weekday - here.weekday() - 1) % 7 + 1)).timestamp()
        if day.isalpha() and day not in ("today", "tomorrow"):
            return None
        return (moment + timedelta(days=day == "tomorrow" or (not day and moment <= here))).timestamp()
    except (ValueError, OverflowError):
        return None


def duration(seconds: float) -> str:
    """The largest whole unit: `4s`, `7h`, `3d`."""
    for unit, size in (("y", 365 * DAY), ("d", DAY), ("h", HOUR), ("m", MINUTE)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{int(seconds)}s"


def ticking(seconds: float, *, still: bool) -> str:
    """A duration that grows on screen. A `still` one holds through the minute between two whole reads."""
    return "<2m" if still and seconds < 2 * MINUTE else duration(seconds)


def fine_duration(seconds: float) -> str:
    """Like `duration`, but still ticking after a minute, and exact below a second."""
    if 0 < seconds < 1:
        return f"{max(1, round(seconds * 1000))}ms"
    if seconds < 10 and seconds % 1:
        return f"{seconds:.1f}s"
    if MINUTE <= seconds < HOUR:
        return f"{int(seconds // MINUTE)}m{int(seconds % MINUTE):02d}s"
    return duration(seconds)


def long_duration(seconds: float | None) -> str:
    """The two largest units: `3h 20m`."""
    if seconds is None:
        return "–"
    unit = next((size for size in (DAY, HOUR, MINUTE) if seconds >= size), 1)
    rest = seconds % unit
    worth_saying = rest >= {DAY: HOUR, HOUR: MINUTE}.get(unit, unit) and seconds < 365 * DAY
    return f"{duration(seconds)} {duration(rest)}" if worth_saying else duration(seconds)


def age(text: str | None, now: datetime) -> str:
    """A row's age: `now`, `7h`, `in 2d` for the future, `?` when unknown."""
    moment = parse_time(text)
    if moment is None:
        return "?"
    seconds = (now - moment).total_seconds()
    if abs(seconds) < MINUTE:
        return "now"
    return duration(seconds) if seconds > 0 else f"in {duration(-seconds)}"


def local_time(text: str | None, now: datetime, pattern: str = "%Y-%m-%d %H:%M") -> str:
    moment = parse_time(text)
    if moment is None:
        return f"unknown time ({text})" if text else "unknown time"
    try:
        shown = moment.astimezone().strftime(pattern)
    except (OverflowError, OSError, ValueError):  # beyond the years that the platform can convert
        shown = str(text)
    return f"{shown} (in the future)" if (moment - now).total_seconds() >= MINUTE else shown
