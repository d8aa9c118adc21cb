"""What a request carries over from the one that it follows. Nothing that a person wrote is cut silently."""

import re
from collections.abc import Sequence
from contextlib import suppress

from guildboard.core.actions.fields import units
from guildboard.core.actions.request_log import TEXT_LIMIT
from guildboard.core.base.errors import GuildboardError
from guildboard.core.base.text import gist
from guildboard.core.kinds import REQUESTS
from guildboard.core.prose.ids import SO_FAR
from guildboard.core.records.request import Request
from guildboard.core.rows.request import is_handed_on
from guildboard.core.rows.request_code import round_before
from guildboard.core.store.config import Config
from guildboard.core.store.root import Root
from guildboard.core.user.settings import read_settings, standing_brief
from guildboard.core.write.documents import open_document


def next_reason(root: Root, request: Request, asked: str, branches: Sequence[str]) -> str:
    """Past guild-cli's limit the brief is left out first, and the text says where the rest can be read."""
    source = request if request.live else _first_round(root.config, request)
    start = f"Follows {request.id}{':' if asked else '.'} "
    branch = f"{SO_FAR}{', '.join(branches)}." if branches else ""
    heading, carried = f"\n\nThe brief of {source.id}", source.reason
    if branches:  # the standing brief would send the agent to a new branch
        carried = re.sub(f"{SO_FAR}.*", "", carried)
        with suppress(GuildboardError):
            if standing := standing_brief(read_settings(), root, has_repository=True):
                carried = carried.replace(f"\n\n{standing}", "")
    for brief in (f"{heading}:\n{carried}", f"{heading} is in `gate show {source.id}`."):
        if units(reason := start + asked + branch + brief) <= TEXT_LIMIT:
            return reason
    end = f"… The whole text is in `gate show {request.id}`.{branch}{brief}"
    room = TEXT_LIMIT - units(start + end)
    return start + asked.encode("utf-16-le")[: 2 * room].decode("utf-16-le", "ignore") + end


def what_went_wrong(request: Request) -> str:
    """Its failure, or else each objection that its reviewer has not taken back."""
    if request.state == "failed" or any(each.status == "failed" for each in request.executors):
        before, found, trace = request.failure.partition("Traceback (most recent call last)")
        return before + gist(found + trace, TEXT_LIMIT) if found else before
    settled = {each.by: n for n, each in enumerate(request.reviews) if each.verdict == "ok"}
    standing = (each for n, each in enumerate(request.reviews) if n > settled.get(each.by, -1))
    return "\n\n".join(each.comment for each in standing)


def _first_round(config: Config, request: Request) -> Request:
    """Work that was handed on has its brief written anew, so the search ends there."""
    seen = {request.id}
    with suppress(GuildboardError):
        while (earlier := round_before(request)) and earlier not in seen:
            seen.add(earlier)
            before = open_document(config, REQUESTS, earlier).record
            if is_handed_on(before):
                break
            request = before
    return request
