"""How much is read. Each limit lies well above real use; past it, a file is refused."""

MAX_RESIDUES = 100_000  # titin has about 35,000
MAX_FILE_BYTES = 1 << 30  # of one file, both as stored and after decompression
MAX_ARCHIVE_BYTES = 16 << 30  # of one archive's members together, with those of the archives inside it
MAX_ARCHIVE_MEMBERS = 2_000_000
MAX_ARCHIVE_DEPTH = 3  # archives within archives


def in_units(size: int) -> str:
    return f"{size / (1 << 30):g} GiB"
