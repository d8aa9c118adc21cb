"""Tolerant field types.

Each takes the form that guild-cli writes without leaving pydantic's core, which keeps a large read fast.
Anything else goes to a repair function, which may warn.
"""

import dataclasses
import functools
import json
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, cast

from pydantic import GetCoreSchemaHandler, GetPydanticSchema, TypeAdapter, ValidationError
from pydantic_core import PydanticUseDefault, core_schema

from guildboard.core.base.text import NAME, as_name, headline, is_name, trim
from guildboard.core.base.times import parse_time
from guildboard.core.kinds import DAY_AND_NUMBER
from guildboard.core.records.base import UNKNOWN_KEYS, Entry, explain, filled, plain

Info = core_schema.ValidationInfo
Repair = Callable[[Any, Info], Any]

_DATE = r"[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_STAMP = rf"^{_DATE}T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?Z$"


def _warn(info: Info, problem: str) -> None:
    assert isinstance(info.context, list)
    info.context.append(f"`{(info.field_name or 'value').rstrip('_')}` {problem}")


def _shown(value: object) -> str:
    is_text = isinstance(value, str)
    return json.dumps(headline(str(value), 60), ensure_ascii=False) if is_text else type(value).__name__


def _either(exact: core_schema.CoreSchema, repair: Repair) -> core_schema.CoreSchema:
    def unless_empty(value: Any, info: Info) -> Any:
        if value is None:  # in an entry, which is then tried again without its empty keys
            raise ValueError("is empty")
        return repair(value, info)

    repaired = core_schema.with_info_plain_validator_function(unless_empty)
    as_is = core_schema.simple_ser_schema("any")
    return core_schema.union_schema([exact, repaired], mode="left_to_right", serialization=as_is)


def tolerant(exact: core_schema.CoreSchema | None, repair: Repair) -> GetPydanticSchema:
    """`exact` (by default, the annotated type itself), else whatever `repair` makes of the value."""
    return GetPydanticSchema(lambda annotated, handler: _either(exact or handler(annotated), repair))


def _string(pattern: str | None = None) -> core_schema.CoreSchema:
    return core_schema.str_schema(strict=True, pattern=pattern)


def _text(value: Any, info: Info) -> str:
    value = plain(value)
    if isinstance(value, str):
        return value
    text = json.dumps(value, ensure_ascii=False)
    _warn(info, f"is not text; read as {_shown(text)}")
    return text


def _not_blank(value: Any, info: Info) -> str:
    if text := trim(_text(value, info)):
        return text
    raise ValueError("is blank")


def _name(value: Any, info: Info) -> str:
    name = as_name(_not_blank(value, info))
    if not is_name(name):
        _warn(info, f"{_shown(name)} is not a valid name")
    return name


def _who(value: Any, info: Info) -> str:
    return as_name(_text(value, info))


def _time(value: Any, info: Info) -> str:
    text = _text(value, info).strip()
    if not text:
        raise PydanticUseDefault
    if parse_time(text) is None:
        _warn(info, f"{_shown(text)} is not an ISO 8601 time; shown as unknown")
    elif datetime.fromisoformat(text).tzinfo is None:
        _warn(info, f"{_shown(text)} has no time zone; read as UTC")
    return text


def _flag(value: Any, info: Info) -> bool:
    _warn(info, f"is {_shown(value)}, not true or false; guild-cli ignores it, and so do we")
    raise PydanticUseDefault


def _whole(value: Any, info: Info) -> int:
    if isinstance(value, float) and 0 <= value < 2**53:
        return int(value)
    _warn(info, "is not a number from 0 up; the default applies")
    raise PydanticUseDefault


def _blank_is_absent(repair: Repair) -> Repair:
    def optional(value: Any, info: Info) -> Any:
        if isinstance(value, str) and not value.strip():
            raise PydanticUseDefault
        return repair(value, info)

    return optional


def _list_of(repair: Repair) -> Repair:
    def repaired(value: Any, info: Info) -> tuple[Any, ...]:
        if not isinstance(value, list):
            _warn(info, "is not a list; read as one")
            value = value.split(",") if isinstance(value, str) else [value]
        return tuple(repair(item, info) for item in value if item is not None and str(item).strip())

    return repaired


def _text_map(value: Any, info: Info) -> dict[str, str]:
    if not isinstance(value, dict):
        _warn(info, "is not a mapping; ignored")
        raise PydanticUseDefault
    return {as_name(key): _text(item, info) for key, item in filled(value).items()}


_NAME = _string(f"^{NAME.pattern}$")
_TEXT = tolerant(_string(), _text)

Text = Annotated[str, _TEXT]
MaybeText = Annotated[str | None, _TEXT]
Required = Annotated[str, tolerant(_string(r"^\S"), _not_blank)]
Name = Annotated[str, tolerant(_NAME, _name)]
MaybeName = Annotated[str | None, tolerant(_NAME, _blank_is_absent(_name))]
Who = Annotated[str, tolerant(_NAME, _who)]
"""An actor where guild-cli applies no name rule."""
MaybeWho = Annotated[str | None, tolerant(_NAME, _who)]
Time = Annotated[str | None, tolerant(_string(_STAMP), _time)]
"""As stored. None where guild-cli would invent the time of reading."""
Flag = Annotated[bool, tolerant(core_schema.bool_schema(strict=True), _flag)]
MaybeFlag = Annotated[bool | None, tolerant(core_schema.bool_schema(strict=True), _flag)]
Whole = Annotated[int, tolerant(core_schema.int_schema(strict=True, ge=0), _whole)]
_NAMES = core_schema.tuple_schema([_NAME], variadic_item_index=0)
Names = Annotated[tuple[str, ...], tolerant(_NAMES, _list_of(_name))]
Texts = Annotated[tuple[str, ...], tolerant(None, _list_of(_not_blank))]
TextMap = Annotated[dict[str, str] | None, tolerant(core_schema.dict_schema(_NAME, _string()), _text_map)]


def identifier(prefix: str = "") -> GetPydanticSchema:
    """A record id of the form `<prefix>YYYY-MM-DD-NNNN`."""

    def repair(value: Any, info: Info) -> str:
        text = _not_blank(value, info)
        if not re.fullmatch(prefix + DAY_AND_NUMBER, text):
            _warn(info, f"{_shown(text)} does not look like {prefix}YYYY-MM-DD-NNNN")
        return text

    return tolerant(_string(f"^{prefix}{DAY_AND_NUMBER}$"), repair)


@dataclasses.dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words that one field may hold."""

    words: Sequence[str]
    aliases: Mapping[str, str] = dataclasses.field(default_factory=dict)
    tolerated: Sequence[str] = ()
    """Words that guild-cli's own documents name, though the program cannot read them."""
    open_ended: bool = False
    """Whether another word is kept with a warning; otherwise it makes its entry or file unreadable."""

    def canonical(self, text: str) -> str:
        word = text.strip().lower()
        return self.aliases.get(word, word)

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return _either(core_schema.literal_schema(list(self.words)), self._repair)

    def _repair(self, value: Any, info: Info) -> str:
        word = self.canonical(_not_blank(value, info))
        if word in self.words:
            return word
        problem = f"is {_shown(word)}, not one of {', '.join(self.words)}"
        if not self.open_ended and word not in self.tolerated:
            raise ValueError(problem)
        _warn(info, f"{problem}; guild-cli would not read it")
        return word


@functools.cache
def _adapter(cls: Any) -> tuple[TypeAdapter[Entry], frozenset[str]]:
    keys = frozenset(field.name.rstrip("_") for field in dataclasses.fields(cls)) - {"unknown"}
    return TypeAdapter(cls), keys


def _entry(cls: type[Entry], value: Any, info: Info) -> Entry:
    if not isinstance(value, dict):
        raise ValueError("is not a mapping")
    adapter, keys = _adapter(cast(Hashable, cls))
    raw = filled(value)
    unknown = {key: raw.pop(key) for key in list(raw) if key not in keys}
    try:
        return adapter.validate_python({**raw, UNKNOWN_KEYS: unknown or None}, context=info.context)
    except ValidationError as error:
        raise ValueError(f"cannot be used: {explain(error)[1]}") from None


def one(cls: type[Entry]) -> GetPydanticSchema:
    """A nested mapping."""
    return tolerant(None, functools.partial(_entry, cls))


def entries(cls: type[Entry]) -> GetPydanticSchema:
    """A list in which an entry that cannot be understood is dropped with a warning."""

    def repair(value: Any, info: Info) -> tuple[Entry, ...]:
        if not isinstance(value, list):
            raise ValueError("is not a list")
        kept = []
        for number, item in enumerate(value, 1):
            try:
                kept.append(_entry(cls, item, info))
            except ValueError as error:
                _warn(info, f"entry {number} is not shown: it {error}")
        return tuple(kept)

    return tolerant(None, repair)
