"""How large an input may be. Each limit is far above real use; past it the input is refused."""

MIB = 1024 * 1024

SMALL_FILE_BYTES = MIB  # parameters, coordinates, box, termination
LARGE_FILE_BYTES = 256 * MIB  # conversations, agent state, frames, a JSON file of payloads
TEXT_BYTES = 32 * MIB  # an episode's JSON file less its images; one payload
JSON_DEPTH = 100
GLIMPSES = 10_000
MESSAGES = 200_000
ARCHIVE_MEMBERS = 2_000_000
ARCHIVE_FREE_BYTES = 1024 * MIB  # any archive may expand to this,
ARCHIVE_EXPANSION = 200  # and a larger one to this many times its size


def too_large(size: int, limit: int) -> str:
    return f"too large: {size / MIB:,.1f} MiB, and the limit is {limit // MIB:,} MiB"
