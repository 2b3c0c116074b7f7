from typing import NamedTuple


class Objection(NamedTuple):
    """A reason not to pass."""

    topic: str | None
    """What a maintainer accepts it as, such as `cycles`. None if nobody can accept it."""
    text: str
    accepted_by: str | None = None
