"""Only the address check sees other addresses. Every request goes to a server started here."""

import socket
import time
from ipaddress import ip_address
from itertools import count, repeat

import pytest

from app.core import outbound
from app.core.errors import OperatorError
from app.core.outbound import OutboundError, may_call, request
from app.core.settings import Settings
from tests.app.receivers import answering, certified, receiving

CLOSED = Settings(allowed_internal="")
OPEN = Settings(allowed_internal="127.0.0.1")
INTERNAL = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.9
    198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1 ::10.0.0.1
    ::ffff:127.0.0.1 ::ffff:100.64.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1
"""


@pytest.mark.parametrize("address", INTERNAL.split())
def test_the_check_refuses_an_internal_address(address):
    assert not may_call(CLOSED, "lms.example", ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "64:ff9b::93.184.216.34"])
def test_the_check_passes_a_public_address(address):
    assert may_call(CLOSED, "lms.example", ip_address(address))


def test_the_operator_lists_networks_and_names(monkeypatch):
    monkeypatch.setenv("NDKATA_ALLOWED_INTERNAL", "10.2.0.0/16, Moodle.Internal")
    settings = Settings.load()
    assert may_call(settings, "any", ip_address("10.2.3.4"))
    assert may_call(settings, "moodle.internal", ip_address("10.3.0.1"))
    assert not may_call(settings, "x.moodle.internal", ip_address("10.3.0.1"))
    monkeypatch.setenv("NDKATA_ALLOWED_INTERNAL", "http://moodle.internal")
    with pytest.raises(OperatorError, match="NDKATA_ALLOWED_INTERNAL"):
        Settings.load()


@pytest.mark.parametrize("url", ["", "ftp://a/", "http://", "http://u:p@a/", "http://a:99999"])
def test_a_malformed_address_is_refused(url):
    with pytest.raises(OutboundError, match="not an http"):
        outbound.parse(url)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_loopback_is_not_called_however_it_is_spelt(host):
    with receiving() as server, pytest.raises(OutboundError, match="NDKATA_ALLOWED_INTERNAL"):
        request(CLOSED, "GET", f"http://{host}:{server.server_port}")
    assert not server.requests


def test_a_redirect_is_checked_too():
    with receiving() as inner, receiving(answering(302, {"Location": inner.url})) as outer:
        port = outer.server_port
        with pytest.raises(OutboundError, match=r"127\.0\.0\.1 is an internal"):
            request(Settings(allowed_internal="localhost"), "GET", f"http://localhost:{port}")
    assert outer.requests
    assert not inner.requests


def test_a_name_is_looked_up_once_and_no_proxy_is_used(monkeypatch):
    asked, real = [], socket.getaddrinfo

    def look_up(name, *rest, **options):
        asked.append(name)
        return real("127.0.0.1", *rest, **options)

    with receiving(answering(chunks=[b"[1]"])) as server, receiving() as proxy:
        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        monkeypatch.setenv("http_proxy", proxy.url)
        host = f"localhost:{server.server_port}"
        assert request(OPEN, "POST", f"http://{host}/", data={"a": "b"}).json() == [1]
    (got,) = server.requests
    assert (got.headers["Host"], got.headers["User-Agent"], got.body) == (host, "ndkata", b"a=b")
    assert asked == ["localhost"]
    assert not proxy.requests


def test_neither_credentials_nor_a_body_go_to_another_origin():
    with receiving() as other, receiving(answering(307, {"Location": other.url})) as first:
        assert request(OPEN, "GET", first.url, headers={"Authorization": "a"}).status_code == 200
        assert request(OPEN, "POST", first.url, content=b"secret").status_code == 307
    assert first.requests[0].headers["Authorization"] == "a"
    assert [got.headers["Authorization"] for got in other.requests] == [None]


@pytest.mark.parametrize(
    ("answer", "limits", "message"),
    [
        (answering(chunks=repeat(b"x" * 999)), {"max_bytes": 5000}, "larger than 5000"),
        (answering(chunks=(time.sleep(0.05) or b"x" for _ in count())), {"seconds": 0.3}, "within"),
        (answering(302, {"Location": "/"}), {}, "too many"),
        (answering(200, {"Content-Encoding": "gzip"}), {}, "could not be read"),
    ],
)
def test_an_endless_answer_is_given_up(answer, limits, message):
    with receiving(answer) as server, pytest.raises(OutboundError, match=message):
        request(OPEN, "GET", server.url, **limits)


def test_the_certificate_is_checked_against_the_name(tmp_path, monkeypatch):
    tls, trust = certified(tmp_path)
    with receiving(tls=tls) as server:
        by_name = f"https://localhost:{server.server_port}"
        with pytest.raises(OutboundError, match="certificate: self"):
            request(OPEN, "GET", by_name)
        monkeypatch.setattr(outbound, "_trust", lambda: trust)
        assert request(OPEN, "GET", by_name).status_code == 200
        with pytest.raises(OutboundError, match="mismatch"):
            request(OPEN, "GET", f"https://127.0.0.1:{server.server_port}")
