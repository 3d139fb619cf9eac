"""`ndkata worker`: grades for the web processes that share its PostgreSQL database."""

import logging
import threading

import click

from app.cli.long_running import metrics_host_option, metrics_port_option, until_stopped
from app.core.errors import OperatorError
from app.core.settings import Settings

log = logging.getLogger(__name__)


@click.command()
@metrics_port_option
@metrics_host_option
def worker(metrics_port: int | None, metrics_host: str) -> None:
    """Take work from the PostgreSQL database in NDKATA_DATABASE_URL, until stopped."""
    # Imported here, since `ndkata --help` loads this module too.
    from app.catalogue.studies import StoredStudies
    from app.core.database import open_database
    from app.operations import metrics
    from app.service import open_service

    settings = Settings.load()
    if not (settings.database_url or "").startswith("postgres"):
        raise OperatorError(
            "A worker needs NDKATA_DATABASE_URL to name a PostgreSQL database. "
            "On SQLite, `ndkata serve` does the grading itself."
        )
    with (
        until_stopped(),
        open_database(settings) as database,
        settings.open_grader(log.info, studies=StoredStudies(database)) as grader,
        open_service(settings, database, grader) as service,
        metrics.on_own_port(database, service.dispatcher, metrics_host, metrics_port),
    ):
        click.echo(f"Working with {grader.slots} slots of the {grader.backend} sandbox.")
        threading.Event().wait()
