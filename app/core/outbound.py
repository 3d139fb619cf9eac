"""The one way out to other hosts: webhooks and an LMS's services.

Whoever chooses an address must not reach this host's own network through us. So each name is
resolved here, what it resolves to is checked, and the connection goes to that very address.
"""

import asyncio
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx

from app.core.errors import N_, Refusal
from app.core.settings import Settings

Address = IPv4Address | IPv6Address

SECONDS = 15
CONNECT_SECONDS = 4
MAX_BYTES = 8 * 2**20
MAX_REDIRECTS = 5
HEADERS = {"User-Agent": "ndkata", "Accept-Encoding": "identity"}

# Prefixes whose last 32 bits are an IPv4 address: the mapped form, and NAT64.
_WRAPPERS = [ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96")]
# What some versions of Python call global: protocol assignments, 6to4 and site-local.
_NOT_PUBLIC = [ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "fec0::/10")]
# A name's look-up cannot be cancelled, and an event loop waits for its own threads when it closes.
# On those, a slow look-up would hold a request past its time limit.
_resolvers = ThreadPoolExecutor(16, "resolver")

BAD_ADDRESS = N_("That is not an http:// or https:// address with a host and no password.")
INTERNAL = N_(
    "%(host)s is an internal address, which ndkata does not call. "
    "The operator can allow it in NDKATA_ALLOWED_INTERNAL."
)
UNKNOWN_HOST = N_("The name %(host)s was not found. Check its spelling and its DNS record.")
UNREACHABLE = N_("Could not connect to %(host)s. Check that it is running and reachable.")
UNTRUSTED = N_("No secure connection to %(host)s. Check its certificate: %(reason)s")
TOO_SLOW = N_("%(host)s did not answer within %(seconds)s seconds.")
TOO_LARGE = N_("The answer from %(host)s is larger than %(bytes)s bytes.")
GARBLED = N_("%(host)s broke off or gave an answer that could not be read.")
ENDLESS = N_("%(host)s redirects too many times.")


class OutboundError(Refusal):
    """A request got no usable answer. The message names the host, never a path or a secret."""

    def __init__(self, message: str, **params: Any) -> None:
        super().__init__(502, "outbound_failed", message, **params)


def request(settings: Settings, method: str, url: str, **options: Any) -> httpx.Response:
    """`request_async`, for jobs and for routes that are plain functions."""
    return asyncio.run(request_async(settings, method, url, **options))


async def request_async(
    settings: Settings,
    method: str,
    url: str,
    *,
    seconds: float = SECONDS,
    max_bytes: int | None = MAX_BYTES,
    **options: Any,
) -> httpx.Response:
    """The answer, whatever its status. Raises OutboundError.

    `options` are httpx's: headers, params, content, data and json. With `max_bytes=None` the
    answer's body is left unread. Only a GET follows redirects, so a body goes nowhere else.
    """
    target = parse(url)
    try:
        outgoing = httpx.Request(method, target, **options)
        outgoing.headers.update(HEADERS)
        async with asyncio.timeout(seconds):
            for _ in range(MAX_REDIRECTS + 1):
                response = await _send(settings, outgoing, max_bytes)
                if outgoing.method != "GET" or not response.has_redirect_location:
                    return response
                outgoing = _redirected(outgoing, response.headers["Location"])
    except TimeoutError as error:
        raise OutboundError(TOO_SLOW, host=target.host, seconds=seconds) from error
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
        raise OutboundError(GARBLED, host=target.host) from error
    raise OutboundError(ENDLESS, host=target.host)


def parse(url: str | httpx.URL) -> httpx.URL:
    """Checks an address's form, without looking it up. Raises OutboundError."""
    with suppress(httpx.InvalidURL, ValueError):
        found = httpx.URL(url)
        has_port = found.port is None or 0 < found.port < 2**16
        if found.scheme in ("http", "https") and found.host and has_port and not found.userinfo:
            return found
    raise OutboundError(BAD_ADDRESS)


def may_call(settings: Settings, host: str, address: Address) -> bool:
    """Whether we may connect to `address`, to which `host` resolved."""
    if any(address in prefix for prefix in _WRAPPERS):
        address = IPv4Address(address.packed[-4:])
    for allowed in settings.allowed_internal:
        if allowed == host.rstrip(".") if isinstance(allowed, str) else address in allowed:
            return True
    special = address.is_multicast or address.is_reserved or any(address in n for n in _NOT_PUBLIC)
    return address.is_global and not special


async def _resolve(settings: Settings, url: httpx.URL) -> list[Address]:
    name = url.raw_host.decode()
    try:
        lookup = _resolvers.submit(socket.getaddrinfo, name, None, type=socket.SOCK_STREAM)
        found = dict.fromkeys(ip_address(row[4][0]) for row in await asyncio.wrap_future(lookup))
    except (OSError, ValueError) as error:
        raise OutboundError(UNKNOWN_HOST, host=url.host) from error
    if allowed := [address for address in found if may_call(settings, name, address)]:
        return allowed
    raise OutboundError(INTERNAL, host=url.host)


async def _send(
    settings: Settings, outgoing: httpx.Request, max_bytes: int | None
) -> httpx.Response:
    url = outgoing.url
    addresses = await _resolve(settings, url)
    # A bare transport knows no proxies or cookies, and shares no connection between names.
    async with httpx.AsyncHTTPTransport(verify=_trust()) as transport:
        for address in addresses:
            pinned = httpx.Request(
                outgoing.method,
                url.copy_with(host=str(address)),
                headers=outgoing.headers,
                content=outgoing.read(),
                extensions={
                    "sni_hostname": url.raw_host.decode(),
                    "timeout": {"connect": CONNECT_SECONDS},
                },
            )
            try:
                answer = await transport.handle_async_request(pinned)
            except (httpx.ConnectError, httpx.ConnectTimeout, ssl.SSLError) as error:
                if reason := _tls_fault(error):
                    raise OutboundError(UNTRUSTED, host=url.host, reason=reason) from error
                continue
            async with aclosing(answer):
                body = b"" if max_bytes is None else await _read(answer, url.host, max_bytes)
            return httpx.Response(
                answer.status_code, headers=answer.headers, content=body, request=outgoing
            )
    raise OutboundError(UNREACHABLE, host=url.host)


async def _read(answer: httpx.Response, host: str, max_bytes: int) -> bytes:
    # We asked for no compression, since a small answer could unpack to any size.
    if answer.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise OutboundError(GARBLED, host=host)
    body = bytearray()
    async for chunk in answer.aiter_raw():
        body += chunk
        if len(body) > max_bytes:
            raise OutboundError(TOO_LARGE, host=host, bytes=max_bytes)
    return bytes(body)


def _redirected(before: httpx.Request, location: str) -> httpx.Request:
    url = parse(before.url.join(location))
    stays = (url.scheme, url.netloc) == (before.url.scheme, before.url.netloc)
    kept = {k: v for k, v in before.headers.items() if stays or k == "accept"}
    outgoing = httpx.Request("GET", url, headers=kept)
    outgoing.headers.update(HEADERS)
    return outgoing


def _tls_fault(error: BaseException | None) -> str | None:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return getattr(error, "verify_message", None) or getattr(error, "reason", None)


@cache
def _trust() -> ssl.SSLContext:
    """certifi's authorities, or those in SSL_CERT_FILE or SSL_CERT_DIR."""
    return httpx.create_ssl_context()
