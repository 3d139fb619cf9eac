"""What the commands that run until they are stopped have in common."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from app.core import logs

log = logging.getLogger(__name__)

metrics_port_option = click.option(
    "--metrics-port",
    type=click.IntRange(1, 65535),
    help="Serve Prometheus metrics on this port, with no token asked.",
)
metrics_host_option = click.option(
    "--metrics-host", default="127.0.0.1", show_default=True, help="The address of that port."
)


@contextmanager
def until_stopped() -> Iterator[None]:
    logs.start()
    # Unwind on SIGTERM as on Ctrl+C, so that work under way ends and the sandbox is closed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(KeyboardInterrupt, SystemExit):
        yield
    log.info("Stopped")
