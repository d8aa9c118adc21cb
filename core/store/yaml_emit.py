"""A value as block YAML, in guild-cli's style, such that every YAML 1.2 reader gets it back."""

import io
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from yaml12 import Yaml

_PLAIN = re.compile(r"(?![-?:,\[\]{}#&*!|>'\"%@`<=~. ])(?!.*(?:: | #))(?!.*[: ]$).+")
# Numbers and the like in YAML 1.2, and in 1.1 too, so that a script on PyYAML is not misled.
_NOT_A_STRING = re.compile(
    r"(?i)null|true|false|yes|no|on|off|y|n|[-+]?[0-9.][0-9a-fox_:.+]*(e-[0-9]+)?|\+\.inf"
)
_BLOCK = re.compile(r"\S.*(?:\n.*)+(?<=\S)")


def emit(value: Any, *, blocks: bool = True) -> list[str]:
    """The lines of `value`, without line ends. With `blocks`, several lines of text use `|-`."""
    from ruamel.yaml import YAML, events  # not needed until the first write

    yaml = YAML(pure=True)
    yaml.width = 2**30
    yaml.indent(mapping=2, sequence=4, offset=2)
    stream = io.StringIO()
    opening = [events.StreamStartEvent(), events.DocumentStartEvent(explicit=False)]
    closing = [events.DocumentEndEvent(explicit=False), events.StreamEndEvent()]
    yaml.emit([*opening, *_events(value, blocks), *closing], stream)
    lines = stream.getvalue().removesuffix("\n").split("\n")
    # ruamel indents a list even at the top.
    return [line.removeprefix("  ") for line in lines] if isinstance(value, list) and value else lines


def _events(value: Any, blocks: bool) -> Iterator[Any]:
    from ruamel.yaml import events
    from ruamel.yaml.tag import Tag

    # ruamel looks at the tag of an empty string even when it is not written.
    implicit, tag = True, Tag(suffix="?")
    if isinstance(value, Yaml):
        implicit, tag, value = value.tag is None, Tag(suffix=value.tag or "?"), value.value
    if isinstance(value, dict):
        yield events.MappingStartEvent(None, tag, implicit, flow_style=False)
        for key, item in value.items():
            yield from _events(key, False)
            yield from _events(item, blocks)
        yield events.MappingEndEvent()
    elif isinstance(value, list):
        yield events.SequenceStartEvent(None, tag, implicit, flow_style=False)
        for item in value:
            yield from _events(item, blocks)
        yield events.SequenceEndEvent()
    else:
        text, style = (value, _style(value, blocks)) if isinstance(value, str) else (_bare(value), None)
        yield events.ScalarEvent(None, tag, (implicit,) * 3, text, style=style)


def _bare(value: object) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", ".inf").replace("nan", ".nan")
    return json.dumps(value)


def _style(text: str, blocks: bool) -> str | None:
    if not text.replace("\n", "").replace("\u3000", "").isprintable():
        return '"'
    if "\n" in text:
        return "|" if blocks and _BLOCK.fullmatch(text) and " \n" not in text else '"'
    return None if _PLAIN.fullmatch(text) and not _NOT_A_STRING.fullmatch(text) else '"'
