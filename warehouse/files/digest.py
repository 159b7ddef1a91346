"""Content digests, the same on every machine and in every release."""

from msgspec.msgpack import Encoder
from xxhash import xxh3_64_intdigest

_encode = Encoder().encode


def digest(*parts: object) -> int:
    """Return a number that stands for `parts`. It has 63 bits, so that it fits a BIGINT."""
    return xxh3_64_intdigest(_encode(parts)) >> 1
