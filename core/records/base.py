"""What all records share: how one is built from a file's value, and turned back into plain data."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Self, TypeVar, dataclass_transform

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from yaml12 import Yaml

from guildboard.core.base.errors import UnreadableError
from guildboard.core.kinds import Place

Raw = dict[str, Any]
Warn = Callable[[str], None]
UNKNOWN_KEYS = "<unknown keys>"
_TIME_KEYS = frozenset({"at", "created_at", "started_at", "opened_at"})
_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, kw_only_default=True)
def entry(cls: type[_T]) -> type[_T]:
    """Declare an item of a record's list. Slots make it a tenth of a model's size, and items abound."""
    return dataclasses.dataclass(frozen=True, slots=True, kw_only=True)(cls)


@entry
class Entry:
    __pydantic_config__: ClassVar[ConfigDict] = ConfigDict(extra="forbid")

    unknown: Annotated[Any, Field(alias=UNKNOWN_KEYS)] = None


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    @classmethod
    def parse(cls, value: object, place: Place) -> tuple[Self, tuple[str, ...]]:
        """The record in a file's value, and a warning for each thing guild-cli would mishandle."""
        if not isinstance(value, dict):
            raise UnreadableError("the file is empty" if value is None else "the top level is not a mapping")
        raw = filled(value)
        warnings: list[str] = []
        cls.lift(raw, place, warnings.append)
        try:
            record = cls.__pydantic_validator__.validate_python(raw, context=warnings)
        except ValidationError as error:
            key, cause = explain(error)
            raise UnreadableError(cause, key=key) from None
        warnings.extend(record.doubts(place))
        return record, tuple(dict.fromkeys(warnings)) if warnings else ()

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        """Rewrite legacy keys in `raw`, and fill in the defaults that depend on the file's place."""

    def doubts(self, place: Place) -> Iterator[str]:
        """Warnings that need more than one field."""
        return iter(())

    @property
    def key(self) -> str:
        """What tells this record from the others in its store."""
        raise NotImplementedError

    @property
    def revision(self) -> int | tuple[int, ...]:
        """guild-cli's version expression. Among copies of one record, the highest wins."""
        return 0


class Identified(Record):
    """One that is known by its `id`, which should be its file's name."""

    id: str

    def doubts(self, place: Place) -> Iterator[str]:
        if self.id != place.stem:
            yield f"`id` is {self.id}, unlike the file's name"

    @property
    def key(self) -> str:
        return self.id


class Dated(Identified):
    """One that is written once, and whose id is its file's name unless it says otherwise."""

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        raw["id"] = raw.get("id") or place.stem


def filled(mapping: Mapping[Any, Any]) -> Raw:
    """A key left empty means the same as no key."""
    return {str(key): value for key, value in mapping.items() if value is not None}


def explain(error: ValidationError) -> tuple[str, str]:
    """The first bad key, and what is wrong with it."""
    errors = error.errors()
    key = str(errors[0]["loc"][0])
    last = [each for each in errors if str(each["loc"][0]) == key][-1]  # a repair has the last word
    if last["type"] == "missing":
        return key, f"`{key}` is missing"
    return key, f"`{key}` {last['msg'].removeprefix('Value error, ')}"


def plain(value: Any) -> Any:
    """JSON-shaped data under the stored key names, for a record or any part of one."""
    if isinstance(value, Record | Entry):
        if isinstance(value, Record):
            stored = (name for name, field in type(value).model_fields.items() if not field.exclude)
            known, unknown = {name: getattr(value, name) for name in stored}, value.model_extra
        else:
            known = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            unknown = known.pop("unknown")
        kept = {key.rstrip("_"): item for key, item in known.items() if item is not None or key in _TIME_KEYS}
        return plain({**kept, **(unknown or {})})
    if isinstance(value, dict):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Yaml):
        return plain(value.value)
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def texts(value: Record | Entry) -> list[str]:
    """Every text in a record, or in an entry."""
    found = []
    parts: list[Any] = [value]
    for part in parts:  # it grows as we go
        if type(part) is str:
            found.append(part)
        elif opener := _opener(part.__class__):
            parts += filter(None, opener(part))
    return found


@cache
def _opener(cls: type) -> Callable[[Any], Iterable[Any]] | None:
    """What gives the parts of a value of this class."""
    if issubclass(cls, Entry):
        return attrgetter(*(field.name for field in dataclasses.fields(cls)))
    if issubclass(cls, Record):
        return lambda record: (*vars(record).values(), record.model_extra)
    if issubclass(cls, dict):
        return dict.values
    return iter if issubclass(cls, tuple | list) else None
