"""What a result's figures cover: the lengths that were timed, and the vectors that were waived."""

from pydantic import BaseModel


def cycles_per_byte(cycles: int | None, timed_bytes: int | None) -> float | None:
    return round(cycles / timed_bytes, 2) if cycles is not None and timed_bytes else None


class TimedLength(BaseModel):
    """The cycles at one of an operation's named lengths."""

    name: str
    bytes: int
    cycles: int
    checked: bool = True
    """False if no vector has this length, and no other operation checked the answer."""

    def describe(self) -> str:
        each = f", {self.cycles / self.bytes:,.2f} per byte" if self.bytes else ""
        caveat = "" if self.checked else " (answer not checked)"
        return f"{self.name}: {self.cycles:,} cycles for {self.bytes:,} bytes{each}{caveat}"


class Scope(BaseModel):
    lengths: list[TimedLength] = []
    """The first is the one that the result's cycles stand for."""
    waivers: dict[str, str] = {}
    """The built-in vectors that the manifest leaves out, each with its reason."""

    def described_waivers(self) -> list[str]:
        return [f"'{vector}' is waived: {reason}" for vector, reason in self.waivers.items()]

    def columns(self) -> dict[str, int | str | None]:
        """Return the result columns that say the same."""
        return {
            "timed_bytes": self.lengths[0].bytes if self.lengths else None,
            "timed_lengths": "; ".join(length.describe() for length in self.lengths) or None,
            "waived": "; ".join(self.described_waivers()) or None,
        }
