"""A report: data with its envelope, as JSON or Markdown."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from guildboard.core.base.text import Json, count, json_text
from guildboard.core.kernel import Coverage, Envelope, judge
from guildboard.core.reports import envelope_text
from guildboard.core.reports.markdown import escape
from guildboard.core.store.root import Commit

_Body = Callable[[], Sequence[str]]
"""Gives the Markdown that follows the envelope."""


class Report(NamedTuple):
    title: str
    data: Mapping[str, Any]
    envelope: Envelope | None
    body: _Body
    omitted_upstream: Sequence[str] = ()
    as_of: Commit | None = None

    @property
    def alert(self) -> bool:
        """With no envelope nothing is certified, which `--strict` must not let pass."""
        return self.envelope is None or self.envelope.alert

    def as_json(self) -> dict[str, Any]:
        past = {"as_of": self.as_of.as_json()} if self.as_of else {}
        return {**past, **self.data, "projection_envelope": self.envelope and self.envelope.as_json()}

    def render(self, form: str) -> str:
        if form == "json":
            return json_text(self.as_json()) + "\n"
        past = [f"**This is the past:** as of {escape(self.as_of.label)}.", ""] if self.as_of else []
        lines = [f"# {escape(self.title)}", "", *past, *self._preamble(), *self.body()]
        return "\n".join(lines).rstrip() + "\n"

    def _preamble(self) -> list[str]:
        envelope = self.envelope
        if envelope is None:
            return ["🔴 No projection envelope: freshness and coverage are unknown."]
        spans = envelope_text.judgement(envelope, named=32)
        words = " · ".join(text for text, role in spans if role != "good" or not envelope.alert)
        cached = " (from a stored copy)" if envelope.served_from_cache else ""
        age = f"{envelope_text.read_age(envelope).capitalize()}, at {escape(envelope.observed_at)}{cached}"
        if envelope.alert:
            omitted = "; ".join([*envelope_text.omissions(envelope), *self.omitted_upstream])
            alert = f"({', '.join(envelope.alert_reasons)}) {words}."
            alert += f" Omitted {omitted}." if omitted else ""
            lines = [f"🔴 projection alerts {escape(alert)}", "", f"{age}."]
        else:
            lines = [f"{age} · {words}"]
        if (coverage := envelope.coverage).truncated:
            shown = f"{coverage.shown_count:,} of {count(coverage.available_count or 0, 'row')}"
            lines += ["", f"Showing {shown}. What is not listed may still exist."]
        return lines


def derived(projection: str, upstream: Envelope, coverage: Coverage) -> Envelope:
    """A view of what `upstream` read. It has no sources of its own, and is as old as that read."""
    return judge(projection, upstream.observed_at, upstream.served_at, [], coverage, [upstream])


def view_report(
    name: str, title: str, data: Json, body: _Body, status: Envelope, size: int, shown: int | None = None
) -> Report:
    """Of something that is worked out from a whole root, and has `size` rows."""
    expected = None if status.coverage.expected_count is None else size
    coverage = Coverage(status.coverage.scope, expected, size, (), size if shown is None else shown, size)
    return Report(title, data, derived(name, status, coverage), body, envelope_text.omissions(status))
