"""The user's sequence database, as search programs need it."""

import shutil
from pathlib import Path

from eva_predictors.reading.files import UNREADABLE, start_reading, unreadable


def plain_file(database: Path, folder: Path) -> Path:
    """The database in `folder`, uncompressed and under a harmless name.

    BLAST cuts a path at its spaces, and HMMER puts one that ends in .gz into a shell command.
    """
    plain = folder / "database"
    try:
        with database.open("rb") as raw:
            stream, head = start_reading(raw)
            if stream is raw:
                plain.symlink_to(database.absolute())
            else:
                with plain.open("wb") as unpacked:
                    unpacked.write(head)
                    shutil.copyfileobj(stream, unpacked)
    except UNREADABLE as error:
        raise unreadable(str(database), error) from error
    return plain
