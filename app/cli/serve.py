"""`ndkata serve`: the whole service in one process."""

import logging
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from app.settings import Settings

if TYPE_CHECKING:
    from app.service import Service

host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
)
port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 picks a free port.",
)

Prepare = Callable[["Service", str], list[str]]
"""Runs before the first request, given the site's address. Its lines are printed."""


@click.command()
@host_option
@port_option
def serve(host: str, port: int) -> None:
    """Serve the pages and the API, and grade submissions."""
    serve_until_stopped(Settings.load(), host, port, _offer_setup)


def serve_until_stopped(settings: Settings, host: str, port: int, prepare: Prepare) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # Unwind on SIGTERM as on Ctrl+C, so that the sandbox is closed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(KeyboardInterrupt):
        _serve(settings, host, port, prepare)


def _serve(settings: Settings, host: str, port: int, prepare: Prepare) -> None:
    # Imported here, since `ndkata --help` loads this module too.
    from app.database import open_database
    from app.service import open_service
    from app.web.server import Server, address_of, bind
    from grader.exercise import Exercise, bundled

    exercises = [Exercise.from_folder(folder) for folder in bundled().values()]
    with (
        bind(host, port) as listener,
        open_database(settings) as database,
        settings.open_grader(lambda step: click.echo(step, err=True)) as grader,
        open_service(settings, database, grader, exercises) as service,
    ):
        server = Server(service)
        address = address_of(listener)
        lines = prepare(service, address)
        listener.listen()
        click.echo(f"Serving on {address} with the {grader.backend} sandbox. Ctrl+C stops it.")
        for line in lines:
            click.echo(line)
        server.run([listener])


def _offer_setup(service: "Service", address: str) -> list[str]:
    from app.accounts import setup

    with service.database.write() as session:
        secret = setup.issue(session)
    link = f"One-time link to create the administrator: {address}/setup?t={secret}"
    return [link] if secret else []
