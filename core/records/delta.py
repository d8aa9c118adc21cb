"""A delta: a conclusion that is parked until someone says where it went."""

from typing import Annotated

from guildboard.core.records import fields as f
from guildboard.core.records.base import Dated, Entry, entry


@entry
class Delivery(Entry):
    to: f.Required
    at: f.Time = None
    by: f.Who = "unknown"
    note: f.MaybeText = None


class Delta(Dated):
    id: Annotated[str, f.identifier("delta-")]
    created_at: f.Time = None
    created_by: f.Who = "unknown"
    text: f.Text = ""
    source: f.MaybeText = None
    candidate: f.MaybeText = None
    delivered: Annotated[Delivery | None, f.one(Delivery)] = None

    @property
    def state(self) -> str:
        return "delivered" if self.delivered else "pending"
