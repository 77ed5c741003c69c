"""For a family whose sizes all come from one path or one decomposition."""

from collections.abc import Sequence

from dnml.search.contract import Candidate, Explored, Family, T, best
from dnml.search.settings import Settings, possible_sizes


def along_path(family: Family[T], candidates: Sequence[Candidate[T]], settings: Settings) -> Explored[T]:
    """`candidates` holds every possible size, rising. Without a range, the table ends soon after its minimum."""
    possible = [candidate.size.k for candidate in candidates]
    if settings.sizes:
        sizes = possible_sizes(settings.sizes, possible)
        return Explored([candidate for candidate in candidates if candidate.size.k in sizes], possible)
    k = (best(candidates, followed(family, settings)) or candidates[0]).size.k
    return Explored(candidates[: possible.index(k) + 1 + max(5, k // 4)], possible)


def followed(family: Family[T], settings: Settings) -> str:
    """The criterion that will decide, where `auto` is the first."""
    return next(iter(family.criteria)) if settings.criterion == "auto" else settings.criterion
