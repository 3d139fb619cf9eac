"""`ndkata backup`: everything in the database, as one file."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import click

from app.core.errors import OperatorError
from app.core.settings import Settings


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
def backup(file: str) -> None:
    """Copy the whole database to FILE, or with - to standard output. It may be in use."""
    # Imported here, since `ndkata --help` loads this module too.
    from app.core.database import open_database
    from app.operations.backups import files, writing

    target = nullcontext(sys.stdout.buffer) if file == "-" else files.replacing(Path(file))
    # Not migrated: a backup is what one takes before an upgrade.
    with _unwinding_when_stopped(), open_database(Settings.load(), migrate=False) as database:
        try:
            with target as output:
                rows = writing.write(database, output)
                output.flush()
        except OSError as error:
            raise OperatorError(f"Cannot write {file} ({error.strerror}).") from error
    click.echo(f"Backed up {rows:,} rows of {database}.", err=True)


@contextmanager
def _unwinding_when_stopped() -> Iterator[None]:
    """As on Ctrl+C, so that the unfinished file is removed."""
    with ExitStack() as stack:
        for number in signal.SIGTERM, signal.SIGHUP:
            if signal.getsignal(number) == signal.SIG_DFL:  # Under nohup it stays ignored.
                signal.signal(number, lambda received, _: sys.exit(128 + received))
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield
