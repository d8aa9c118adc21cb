"""The changes that the user has assigned to requests by hand."""

from typing import NamedTuple

from guildboard.core.base.errors import BadConfigError
from guildboard.core.store.root import Root
from guildboard.core.user.files import locked, read_state, root_state, write_state


class Assignment(NamedTuple):
    at: float
    commits: list[str]
    """Empty, with no place, for "no code"."""
    place: str = ""
    """The branch or the worktree that was chosen, which is followed if its commits are rewritten."""


def read_assignments(root: Root, *, to_replace: bool = False) -> dict[str, Assignment]:
    """By a request's id."""
    path = root_state("assigned", root.config_path, ".json")
    stored = read_state(
        path,
        lambda file: {id: Assignment(*each) for id, each in file["requests"].items()},
        to_replace=to_replace,
    )
    return stored or {}


def assign(root: Root, id: str, assignment: Assignment | None) -> None:
    """None leaves the request to the usual rules again. A commit is taken from any other request."""
    path, taken = root_state("assigned", root.config_path, ".json"), assignment.commits if assignment else []
    try:
        with locked(path.with_suffix(".lock"), 10):
            others = [each for each in read_assignments(root, to_replace=True).items() if each[0] != id]
            kept = {key: each for key, each in others if not (each.commits and {*each.commits} <= {*taken})}
            write_state(path, {"requests": kept | ({id: assignment} if assignment else {})})
    except OSError as error:
        raise BadConfigError(f"the choice cannot be kept in the state folder: {error.strerror}") from None
