"""When two items are the same, and which stored items those of a place are.

Everything here is a pure function, and the same for every source. `docs/ingest.md` has the rules.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import ge
from typing import NamedTuple

from warehouse.sources.protocol import Item


def are_equal(one: Item, other: Item) -> bool:
    """Return whether everything that both have logged is equal."""
    for a, b in zip(one.facts, other.facts, strict=False) if one.facts != other.facts else ():
        if a != b and a is not None and b is not None:
            return False
    return True


def is_as_full(one: Item, other: Item) -> bool:
    return all(map(ge, one.extent, other.extent))


def is_shared(one: Item, other: Item) -> bool:
    """Return whether both are one finished item, which is a sign that their runs are one."""
    return (
        one.digest == other.digest
        and (one.is_finished or other.is_finished)
        and are_equal(one, other)
    )


def contradict(one: Item, other: Item) -> bool:
    """Return whether they are two different finished items."""
    return one.is_finished and other.is_finished and not are_equal(one, other)


class Holding(NamedTuple):
    """Stored items that lay together, in their order: a run of folders, or one file of a run."""

    items: Mapping[int, Item]  # by id
    is_gone: bool = False  # whether they no longer lie there
    is_same_file: bool = False  # whether their file has the name of the one they are compared with


def lookup_marks(
    items: Sequence[Item], file_name: str | None, *, is_anywhere: bool
) -> Iterator[int]:
    """Yield numbers of which two lists of items have one in common if `Pairing` can match them.

    `file_name` is None where keys are unique. `is_anywhere` is set for a list that may have come
    from, or gone to, a file of any name.
    """
    if file_name is None:
        yield from (hash((item.key, item.digest)) for item in items)
        return
    digests = [item.digest for item in items if item.is_scored] or [item.digest for item in items]
    yield from (item.key for item in items if item.key is not None)
    yield from (hash(pair) for pair in pairwise(digests) if pair[0] != pair[1])
    yield from (hash((file_name, *digests[:2])) for _ in digests[1:2])
    if is_anywhere:
        yield from digests


class Pairing:
    """Pairs the items found in a place with stored ones. Each is paired at most once."""

    def __init__(self, found: Sequence[Item], *, has_unique_keys: bool) -> None:
        self.found = found
        self._has_unique_keys = has_unique_keys
        self.ids: dict[int, int] = {}  # the stored item's id, by the index of the found one

    def match(self, holding: Holding) -> dict[int, int]:
        """Return the pairs with a holding of which this place is a copy, whole or in part.

        The two must share a finished item, and no finished item that they share may differ.
        """
        if self._has_unique_keys:
            return self._by_key(holding)
        return self._by_order(holding) or self._by_key(holding)

    def accept(self, pairs: Mapping[int, int]) -> bool:
        """Keep the pairs of which neither side is paired yet, and return whether there were any."""
        taken = set(self.ids.values())
        new = {at: id for at, id in pairs.items() if at not in self.ids and id not in taken}
        self.ids |= new
        return bool(new)

    def match_with_gaps(self, holding: Holding) -> dict[int, int]:
        """Return the pairs if all of a holding lies here in its order, with other items between."""
        unpaired = (each for each in enumerate(self.found) if each[0] not in self.ids)
        pairs = {}
        for id, stored in holding.items.items():
            equal = (index for index, item in unpaired if item.facts == stored.facts)
            pairs[next(equal, -1)] = id
        has_order = len({item.digest for item in holding.items.values()}) > 1
        return pairs if has_order and -1 not in pairs else {}

    def pair_by(
        self,
        stored: Mapping[int, Item],
        trait: Callable[[Item], Hashable],
        fits: Callable[[Item, Item], bool] = lambda found, stored: True,
    ) -> None:
        """Pair, in their order, the remaining items that have the same trait."""
        taken = set(self.ids.values())
        waiting = _grouped(((id, item) for id, item in stored.items() if id not in taken), trait)
        for index, item in enumerate(self.found if waiting else ()):
            ids = None if index in self.ids else waiting.get(trait(item))
            if ids and fits(item, stored[ids[-1]]):
                self.ids[index] = ids.pop()

    def _by_key(self, holding: Holding) -> dict[int, int]:
        waiting = _grouped(holding.items.items(), lambda item: item.key)
        pairs, has_shared = {}, False
        for index, item in enumerate(self.found):
            if item.key is not None and (ids := waiting.get(item.key)):
                pairs[index] = ids.pop()
                stored = holding.items[pairs[index]]
                if contradict(item, stored):
                    return {}
                has_shared = has_shared or is_shared(item, stored)
        return pairs if has_shared else {}

    def _by_order(self, holding: Holding) -> dict[int, int]:
        """Items without keys are the same if one list lies whole in the other, in the same order.

        Equal items can be different results, so a list whose items are all equal has no order to
        know it by. It matches only what is gone or, if it is more than one item, a file of the
        same name. And it matches only where the unpaired items begin.
        """
        indexes = [index for index, item in enumerate(self.found) if item.is_scored]
        ids = [id for id, item in holding.items.items() if item.is_scored]
        found = array("q", [self.found[index].digest for index in indexes])
        stored = array("q", [holding.items[id].digest for id in ids])
        is_inside_found = len(stored) <= len(found)
        inner, outer = (stored, found) if is_inside_found else (found, stored)
        starts: Iterable[int] = ()
        if len(set(inner)) > 1:
            starts = _occurrences(inner, outer)
        elif holding.is_gone or (holding.is_same_file and len(inner) > 1):
            unpaired = (start for start, index in enumerate(indexes) if index not in self.ids)
            starts = [next(unpaired, len(found))]
        for start in starts:
            sides = (indexes[start:], ids) if is_inside_found else (indexes, ids[start:])
            pairs = dict(zip(*sides, strict=False))
            if len(pairs) == len(inner) and all(
                self.ids.get(index, id) == id and are_equal(self.found[index], holding.items[id])
                for index, id in pairs.items()
            ):
                return pairs
        return {}


def _grouped(
    items: Iterable[tuple[int, Item]], trait: Callable[[Item], Hashable]
) -> dict[Hashable, list[int]]:
    """Return the ids that have each trait, last first."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for id, item in reversed(list(items)):
        groups[trait(item)].append(id)
    return groups


def _occurrences(inner: "array[int]", outer: "array[int]") -> Iterator[int]:
    needle, haystack, offset = inner.tobytes(), outer.tobytes(), -1
    while (offset := haystack.find(needle, offset + 1)) >= 0:
        if offset % inner.itemsize == 0:
            yield offset // inner.itemsize
