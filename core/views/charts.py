"""Numbers as characters."""

from collections.abc import Sequence

_BARS = "▁▂▃▄▅▆▇█"
_EIGHTHS = " ▏▎▍▌▋▊▉"


def bars(sizes: Sequence[int]) -> str:
    """One character for each size, scaled to the largest."""
    largest = max(sizes, default=0)
    return "".join(_BARS[(size * len(_BARS) - 1) // largest] if size else "·" for size in sizes)


def beam(size: float, largest: float, width: int) -> str:
    """A bar that lies on its side, in eighths of a cell. Only nothing is drawn as nothing."""
    eighths = max(1, round(size / largest * width * 8)) if size else 0
    return "█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()
