"""Which bytes and commits the screen had shown by a given moment. A key decides only on those."""

from collections import deque
from collections.abc import Iterable
from hashlib import sha256

from guildboard.core.kinds import BY_SOURCE
from guildboard.core.store.opened import Opened
from guildboard.core.views.board import Board
from guildboard.tui.inputs import moment

_MOST_BOARDS = 20
_MOST_FILES = 2000


class Sightings:
    def __init__(self) -> None:
        self._boards: list[tuple[float, Board]] = []
        self._details: deque[tuple[float, bytes]] = deque(maxlen=_MOST_FILES)
        self._own: deque[bytes] = deque(maxlen=_MOST_FILES)

    def drew(self, board: Board, in_view: Opened | None, *, idle: bool) -> None:
        """While the screen is `idle`, no key from before the last drawing can still come."""
        shown = self._boards
        if not shown or _content(shown[-1][1]) != _content(board):
            shown.append((moment(), board))
        del shown[slice(0, -2) if idle else slice(_MOST_BOARDS, -1)]
        if in_view and in_view.parsed and in_view.outdated:
            digest = in_view.parsed.digest
            if not self._details or self._details[-1][1] != digest:
                self._details.append((moment(), digest))

    def wrote(self, files: Iterable[bytes]) -> None:
        """The user knows what their own action made of a record."""
        self._own.extend(sha256(data).digest() for data in files)

    def had_shown(self, opened: Opened, time: float) -> bool:
        row, parsed = opened.row, opened.parsed
        if parsed is None:
            return True
        board = self._board_at(time)
        file = board.snapshot.records(BY_SOURCE[row.source_id]).get(row.key) if board else None
        if file and row.kind == "message":  # it is the same message, whatever other mail has come
            return any(each.id == row.id for each in file.rows)
        return (
            (file is not None and file.digest == parsed.digest)
            or parsed.digest.endswith(tuple(self._own))
            or any(digest == parsed.digest and at <= time for at, digest in self._details)
        )

    def heads_shown(self, request: str, time: float) -> set[str]:
        """The commits that the request's row stood for at that time."""
        board = self._board_at(time)
        work = board and board.code.in_git.get(request)
        return {change.head for change in work.changes} if work else set()

    def _board_at(self, time: float) -> Board | None:
        return next((each for at, each in reversed(self._boards) if at <= time), None)


def _content(board: Board) -> object:
    return board.snapshot.records_key, board.code.in_git
