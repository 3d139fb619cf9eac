"""Runs the application under uvicorn."""

import asyncio
import socket

import uvicorn

from app.core.errors import OperatorError
from app.jobs import Service
from app.operations.probe import Probe
from app.operations.room import Room
from app.web.application import create_application
from app.web.request_log import RequestLog


class Server(uvicorn.Server):
    def __init__(self, service: Service, probe: Probe | None = None) -> None:
        application = RequestLog(create_application(service))
        super().__init__(
            uvicorn.Config(
                application,
                log_config=None,
                access_log=False,
                lifespan="off",
                ws="none",
                server_header=False,
                timeout_graceful_shutdown=5,
            )
        )
        self._state = {"probe": probe, "room": Room(service.database)}
        self._dispatcher = service.dispatcher

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self.lifespan.state.update(self._state)  # Each request's state starts as a copy.
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, or requests that wait for a verdict would hold up the shutdown.
        await asyncio.to_thread(self._dispatcher.close)
        await super().shutdown(sockets)


def bind(host: str, port: int) -> socket.socket:
    """Takes the port before the slow parts start, so that a clash is reported at once."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )[0]
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "not a host name")
        raise OperatorError(
            f"Cannot listen on {host}:{port} ({cause}). Choose another with --host or --port."
        ) from error
    return listener


def address_of(listener: socket.socket) -> str:
    """An address that a browser on this host can open."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
