"""Numbers as characters."""

from collections.abc import Sequence

_BARS = "▁▂▃▄▅▆▇█"


def bars(sizes: Sequence[int]) -> str:
    """One character for each size, scaled to the largest."""
    largest = max(sizes, default=0)
    return "".join(_BARS[(size * len(_BARS) - 1) // largest] if size else "·" for size in sizes)
