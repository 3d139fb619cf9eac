"""Refuses a query parameter that its route does not have: a misspelt filter would match all."""

from fastapi import Request
from fastapi.dependencies.models import Dependant
from fastapi.exceptions import RequestValidationError


async def only_known_parameters(request: Request) -> None:
    known = {"lang", *_declared(request.scope["route"].dependant)}
    if unknown := request.query_params.keys() - known:
        message = f"There is no such parameter. This request takes: {', '.join(sorted(known))}"
        raise RequestValidationError([{"loc": ("query", min(unknown)[:100]), "msg": message}])


def _declared(dependant: Dependant) -> set[str]:
    own = {field.alias for field in dependant.query_params}
    return own.union(*map(_declared, dependant.dependencies))
