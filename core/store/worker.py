"""The process that parses files for a reader. It ends when its input does, so none outlives us."""

import marshal
import sys
from contextlib import suppress
from typing import IO, Any

from guildboard.core.collector import short_run
from guildboard.core.kinds import BY_SOURCE
from guildboard.core.store.code_version import code_version


def send(pipe: IO[bytes], message: Any) -> None:
    """As one `bytes`, which `marshal` reads in one piece."""
    pipe.write(marshal.dumps(marshal.dumps(message)))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    return marshal.loads(marshal.load(pipe))


def serve() -> None:
    # With PYTHONUNBUFFERED set, `sys.stdout` drops the rest of a write that a stop cut short.
    with suppress(EOFError), short_run(), open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        from guildboard.core.store.parsing import parse_packed

        while sys.argv[1] == code_version().hex():  # not if we were upgraded under a running workbench
            source_id, files = receive(sys.stdin.buffer)
            send(answers, parse_packed(BY_SOURCE[source_id], files))
