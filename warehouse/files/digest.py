"""Content digests, the same on every machine and in every release."""

from msgspec.msgpack import Encoder
from xxhash import xxh3_64_intdigest

_encode = Encoder().encode


def digest(*parts: object) -> int:
    """A 63-bit number that stands for `parts`, so that it fits a BIGINT."""
    return xxh3_64_intdigest(_encode(parts)) >> 1
