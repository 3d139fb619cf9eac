"""`ndkata serve`: the whole service in one process."""

import logging
import signal
import sys
from contextlib import suppress

import click

from app.settings import Settings


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 picks a free port.",
)
def serve(host: str, port: int) -> None:
    """Serve the pages and the API, and grade submissions."""
    settings = Settings.load()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # Unwind on SIGTERM as on Ctrl+C, so that the sandbox is closed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(KeyboardInterrupt):
        _serve(settings, host, port)


def _serve(settings: Settings, host: str, port: int) -> None:
    # Imported here, since `ndkata --help` loads this module too.
    from app.accounts import setup
    from app.database import open_database
    from app.service import open_service
    from app.web.server import Server, address_of, bind
    from grader.exercise import Exercise, bundled

    exercises = [Exercise.from_folder(folder) for folder in bundled().values()]
    with (
        bind(host, port) as listener,
        open_database(settings) as database,
        settings.open_grader(lambda step: click.echo(step, err=True)) as grader,
        open_service(database, grader, exercises) as service,
    ):
        server = Server(service)
        with database.write() as session:
            secret = setup.issue(session)
        listener.listen()
        address = address_of(listener)
        click.echo(f"Serving on {address} with the {grader.backend} sandbox. Ctrl+C stops it.")
        if secret:
            click.echo(f"One-time link to create the administrator: {address}/setup?t={secret}")
        server.run([listener])
