"""`ndkata worker`: grades for the web processes that share its PostgreSQL database."""

import logging
import signal
import sys
import threading
from contextlib import suppress

import click

from app.errors import OperatorError
from app.settings import Settings


@click.command()
def worker() -> None:
    """Take work from the PostgreSQL database in NDKATA_DATABASE_URL, until stopped."""
    # Imported here, since `ndkata --help` loads this module too.
    from app.database import open_database
    from app.service import open_service

    settings = Settings.load()
    if not (settings.database_url or "").startswith("postgres"):
        raise OperatorError(
            "A worker needs NDKATA_DATABASE_URL to name a PostgreSQL database. "
            "On SQLite, `ndkata serve` does the grading itself."
        )
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with (
        suppress(KeyboardInterrupt),
        open_database(settings) as database,
        settings.open_grader(lambda step: click.echo(step, err=True)) as grader,
        open_service(settings, database, grader),
    ):
        click.echo(f"Working with {grader.slots} slots of the {grader.backend} sandbox.")
        threading.Event().wait()
