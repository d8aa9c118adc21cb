"""A session event: an agent's stamp of a break, a return or the end of its session."""

from typing import Annotated

from guildboard.core.kinds import SESSIONS
from guildboard.core.records import fields as f
from guildboard.core.records.base import Dated


class SessionEvent(Dated):
    id: Annotated[str, f.identifier()]
    kind: Annotated[str, f.Vocabulary(SESSIONS.states)]
    by: f.Name
    at: f.Time = None
    note: f.MaybeText = None
