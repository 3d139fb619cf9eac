"""`ndkata restore`: a backup into an empty database of either kind."""

from typing import IO

import click

from app.core.settings import Settings


@click.command()
@click.argument("file", type=click.File("rb"))
def restore(file: IO[bytes]) -> None:
    """Fill an empty database from the backup in FILE, or with - on standard input."""
    # Imported here, since `ndkata --help` loads this module too.
    from app.core import sqlite
    from app.core.database import open_database
    from app.operations.backups import restoring

    with open_database(Settings.load(), migrate=False) as database:
        if not database.is_shared:
            sqlite.check_version()
        rows = restoring.restore(database, file)
    click.echo(f"Restored {rows:,} rows into {database}.", err=True)
