"""Content digests, the same on every machine and in every release."""

from hashlib import blake2b

from msgspec.msgpack import encode


def digest(*parts: object) -> int:
    """A 63-bit number that stands for `parts`, so that it fits a BIGINT."""
    return int.from_bytes(blake2b(encode(parts), digest_size=8).digest()) >> 1
