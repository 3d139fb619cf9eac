"""Addresses that people pass on to one another."""

from fastapi import Request


def absolute(request: Request, path: str) -> str:
    return str(request.base_url).rstrip("/") + path
