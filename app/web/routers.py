"""Finds a package's routes, so that a feature is one new module and no list."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import walk_packages

from fastapi import APIRouter


def routers_in(package: str) -> Iterator[APIRouter]:
    for found in walk_packages(import_module(package).__path__, f"{package}."):
        if router := getattr(import_module(found.name), "router", None):
            yield router
