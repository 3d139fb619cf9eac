"""The test platform's plumbing: requests, replies, pages that post themselves, and forms."""

import json
from dataclasses import dataclass, field
from html import escape
from html.parser import HTMLParser
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    status: int | None = None

    @property
    def form(self):
        is_form = self.headers.get_content_type() == "application/x-www-form-urlencoded"
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True)) if is_form else {}

    @property
    def json(self):
        try:
            return json.loads(self.body)
        except ValueError:
            raise Refused(400, "The body is not JSON") from None

    @property
    def bearer(self):
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        return token if scheme == "Bearer" else None


@dataclass
class Reply:
    body: object = ""
    """Text is a page. Anything else is sent as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Refused(Exception):
    def __init__(self, status, reason, headers=None):
        super().__init__(reason)
        self.reply = Reply({"error": reason} if reason else "", status, headers or {})


def require(condition, reason, status=400):
    if not condition:
        raise Refused(status, reason)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(Request(self.command, address.path, query, self.headers, body))
        is_page = isinstance(reply.body, str)
        content = (reply.body if is_page else json.dumps(reply.body)).encode()
        kind = "text/html; charset=utf-8" if is_page else "application/json"
        self.send_response(reply.status)
        for header in {
            "Content-Type": kind,
            "Content-Length": len(content),
            **reply.headers,
        }.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


def self_posting(action, fields):
    inputs = "".join(
        f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">'
        for name, value in fields.items()
    )
    return Reply(
        f'<!doctype html><form method="post" action="{escape(action)}">{inputs}</form>'
        "<script>document.forms[0].submit()</script>"
    )


@dataclass
class Form:
    action: str
    fields: dict
    method: str = "post"

    def send(self, client, **changes):
        fields = self.fields | changes
        if self.method == "get":
            return client.get(self.action, params=fields, follow_redirects=False)
        return client.post(self.action, data=fields, follow_redirects=False)


def forms_in(response):
    """A page's forms, with their hidden and untyped fields."""
    forms = []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, pairs):
            found = dict(pairs)
            if tag == "form":
                action = str(response.url.join(found.get("action", "")))
                forms.append(Form(action, {}, found.get("method", "get").lower()))
            elif (
                tag == "input"
                and forms
                and found.get("type", "hidden") == "hidden"
                and "name" in found
            ):
                forms[-1].fields[found["name"]] = found.get("value") or ""

    Reader().feed(response.text)
    return forms
