"""The OpenAPI description as a page. We draw it ourselves, so it needs no script and no CDN."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Request, Response

from app.web.access import Public
from app.web.pages.page import ThisPage

router = APIRouter(dependencies=[Public])

Schema = dict[str, Any]
_PLAIN = {"integer": 0, "number": 0, "boolean": False, "string": "…"}


@dataclass(frozen=True)
class Schemas:
    by_name: dict[str, Schema]

    def resolve(self, schema: Schema) -> Schema:
        return self.by_name[name] if (name := self.name(schema)) else schema

    @staticmethod
    def name(schema: Schema) -> str:
        return str(schema.get("$ref", "")).rpartition("/")[2]

    def example(self, schema: Schema, only_needed: bool = False) -> str:
        return json.dumps(self._sample(schema, only_needed, ()), indent=2, ensure_ascii=False)

    def _sample(self, schema: Schema, only_needed: bool, within: tuple[str, ...]) -> object:
        name, schema = self.name(schema), self.resolve(schema)
        if given := schema.get("examples") or schema.get("enum"):
            return given[0]
        if name in within or len(within) > 2:  # Deeper down, the list of objects says it better.
            return {}
        within += (name,) if name else ()
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            is_optional = {"type": "null"} in choices and "$ref" not in choices[0]
            return None if is_optional else self._sample(choices[0], only_needed, within)
        if schema.get("type") == "array":
            return [self._sample(schema.get("items", {}), only_needed, within)]
        if schema.get("format") == "date-time":
            return "2030-03-01T20:59:00Z"
        if schema.get("type") in _PLAIN:
            return schema.get("const", schema.get("default", _PLAIN[schema["type"]]))
        return {
            key: self._sample(field, only_needed, within)
            for key, field in schema.get("properties", {}).items()
            if not only_needed or key in schema.get("required", ()) or "examples" in field
        }


@router.get("/docs")
def show_api_reference(request: Request, page: ThisPage) -> Response:
    description = request.app.openapi()
    topics = defaultdict(list)
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            topics[operation.get("tags", ["other"])[-1]].append((method.upper(), path, operation))
    schemas = Schemas(description["components"]["schemas"])
    return page.render("api_reference.html", topics=sorted(topics.items()), schemas=schemas)
