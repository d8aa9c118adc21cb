"""The kernel's verdict in words, for the bar, the prompt and Markdown. Nothing is judged here."""

from guildboard.core.base.doc import Span
from guildboard.core.base.text import dotted
from guildboard.core.base.times import ticking
from guildboard.core.kernel import Envelope

_WORDS = dict.fromkeys(("unreadable", "partially_unreadable"), "unreadable")
_WORDS |= {"missing": "missing", "stale": "stale", "not_read": "loading"}


def alerting(envelope: Envelope) -> dict[str, list[str]]:
    """Each word of alarm, the gravest first, with its sources."""
    found: dict[str, list[str]] = {word: [] for word in _WORDS.values()}
    for source in envelope.sources:
        for reason in source.alert_reasons:
            found[_WORDS[reason]].append(source.source_id)
    return {word: list(dict.fromkeys(sources)) for word, sources in found.items() if sources}


def judgement(envelope: Envelope, *, named: int = 3) -> list[Span]:
    """`fresh` and `complete`, or the reasons with up to `named` sources each."""
    parts: list[Span] = [("fresh", "good")] if envelope.fresh else []
    for word, sources in alerting(envelope).items():
        more = f" +{len(sources) - named}" if len(sources) > named else ""
        which = f": {', '.join(sources[:named])}{more}" if named else ""
        parts.append((word + which, "warn" if word == "loading" else "bad"))
    if envelope.complete:
        return [*parts, ("complete", "good")]
    coverage = envelope.coverage
    expected = "?" if coverage.expected_count is None else f"{coverage.expected_count:,}"
    # A derived view may hold all of its own rows, and be incomplete through its upstream.
    counted = named and coverage.expected_count != coverage.included_count
    size = f" {coverage.included_count:,}/{expected}" if counted else ""
    return [*parts, (f"incomplete{size}", "bad")]


def alarms(envelope: Envelope, *, named: int = 3) -> list[Span]:
    """The judgement without what is good."""
    return [span for span in judgement(envelope, named=named) if span[1] != "good"]


def in_words(envelope: Envelope) -> str:
    return dotted(text for text, _ in judgement(envelope))


def read_age(envelope: Envelope, *, still: bool = False) -> str:
    return f"read {ticking(envelope.oldest_read_seconds, still=still)} ago"


def omissions(envelope: Envelope) -> list[str]:
    return [
        f"{each.reason}: {each.number:,}" + (f" ({', '.join(each.refs)})" if each.refs else "")
        for each in envelope.coverage.omitted
    ]
