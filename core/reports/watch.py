"""A line of `watch`."""

from typing import Any

from guildboard.core.base.text import dotted, json_text
from guildboard.core.kernel import Envelope
from guildboard.core.reports import envelope_text, markdown


def watch_line(change: str, item: dict[str, Any], envelope: Envelope, form: str) -> str:
    """`item` is empty when it is the alert that changed."""
    if form == "json":
        line = {"change": change, **item, "projection_envelope": envelope.as_json()}
        return json_text(line, indent=None) + "\n"
    if item:
        words = f"{change} " + dotted(item.get(key) for key in ("id", "reason", "state", "title", "note"))
    else:
        judged = " · ".join(text for text, _ in envelope_text.judgement(envelope))
        words = f"🔴 projection alerts: {judged}" if envelope.alert else f"the alert is over: {judged}"
    return f"{envelope.served_at} {markdown.escape(words)}\n"
