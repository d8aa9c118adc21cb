"""The text of a row that a filter searches: the record's own words, each event's words, then their verbs."""

from collections.abc import Iterable, Sequence

from guildboard.core.base.text import searchable

_EVENT_BREAK, _VERBS_BREAK = "\x1e", "\x1f"
_BREAKS_AS_BLANKS = str.maketrans(_EVENT_BREAK + _VERBS_BREAK, "  ")
_EVENT_BYTE, _VERBS_BYTE = _EVENT_BREAK.encode(), _VERBS_BREAK.encode()


def row_text(texts: Iterable[str], events: Sequence[tuple[str, Sequence[str]]] = ()) -> str:
    """Each event is its actor and verb, with its own texts. Those are not repeated among the record's."""
    told = {text for _, own in events for text in own}
    words = [searchable(*(text for text in dict.fromkeys(texts) if text not in told))]
    words += [searchable(*own) if own else "" for _, own in events]
    verbs = [searchable(verb) for verb, _ in events]
    return _joined(words) + _VERBS_BREAK + _joined(verbs)


def having(word: bytes, texts: Sequence[bytes]) -> list[bool]:
    """Whether each text has the word before its verbs, which are ours and not the record's."""
    return [(at := text.find(word)) >= 0 and at < text.rfind(_VERBS_BYTE) for text in texts]


def event_texts(text: bytes, id: bytes) -> list[bytes]:
    """An event has its own words, its actor, its verb and the id. The first has the record's words too."""
    words, _, verbs = text.partition(_VERBS_BYTE)
    record, *own = words.split(_EVENT_BYTE)
    pairs = zip(own, verbs.split(_EVENT_BYTE), strict=False)
    return [b"\n".join([id if slot else record, *pair]) for slot, pair in enumerate(pairs)]


def _joined(parts: list[str]) -> str:
    text = _EVENT_BREAK.join(parts)
    if _VERBS_BREAK in text or text.count(_EVENT_BREAK) >= len(parts):  # someone's text holds a break
        return _EVENT_BREAK.join(part.translate(_BREAKS_AS_BLANKS) for part in parts)
    return text
