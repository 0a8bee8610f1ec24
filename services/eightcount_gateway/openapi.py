"""The OpenAPI document. `python -m eightcount_gateway.openapi` prints it, with nothing running."""

import json
import sys
from functools import cache
from importlib.metadata import version
from typing import Any

from google.protobuf.empty_pb2 import Empty
from pydantic import BaseModel, Field, TypeAdapter
from pydantic.alias_generators import to_snake
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from eightcount.scoring.review import Review
from eightcount_api.catalog import field_rule
from eightcount_api.v1.common_pb2 import Download, File
from eightcount_api.v1.options_pb2 import Role
from eightcount_gateway.door import COOKIE
from eightcount_gateway.front import needs_sign_in
from eightcount_gateway.live.messages import ScreenMessage, ServerMessage
from eightcount_gateway.routes import Route, routes
from eightcount_gateway.shapes import reply_shape, words_of

Schema = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
_FILE = {"schema": {"type": "string", "format": "binary"}}
_ERRORS = {
    400: "The body is not JSON in UTF-8, or is nested too deeply",
    401: "Not signed in, or the sign-in has ended",
    403: "The role does not allow it, the studio is suspended, or the request came from another site",
    404: "There is no such thing, or it is not yours to see",
    408: "The body stopped arriving",
    409: "Something has to change first, such as consent, a plan's limit or a rig that is off",
    413: "The body is too large",
    416: "The range is outside the file",
    422: "A field is missing, unknown or outside its limits",
    429: "Too many requests. `Retry-After` gives the seconds to wait",
    503: "A part of the system is down. The same request will work later",
}
_PIECE_TAKEN = "For a piece sent with `Content-Range` and `Upload-Id`: go on from the byte that `Upload-Offset` gives"
_DESCRIPTION = (
    "Everything under /api/ needs a sign-in, and the public steps are under /auth/. "
    "The WebSocket at /api/live takes a `ScreenMessage`, and sends a `ServerMessage` or a binary pose."
)


class Error(BaseModel):
    detail: str = Field(description="The cause and the next step, in words for a dancer or teacher")
    request_id: str = Field(description="Finds the request in the logs")


class _Schemas(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        """A reply leaves no field out."""
        return self.mode == "serialization" or super().field_is_required(field, total)


@cache
def document() -> Schema:
    schemas, components = _schemas()
    paths: dict[str, Schema] = {}
    for route in routes():
        parameters = components.pop(f"{route.call.name}Parameters")
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, parameters, schemas)
    error = _json({"$ref": f"{_SCHEMAS}Error"})
    return {
        "openapi": "3.1.0",
        "info": {"title": "Eightcount", "version": version("eightcount"), "description": _DESCRIPTION},
        "paths": paths,
        "components": {
            "schemas": dict(sorted((components | _review_schemas()).items())),
            "responses": {f"Error{status}": {"description": text, **error} for status, text in _ERRORS.items()},
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE},
            },
        },
    }


def _schemas() -> tuple[dict[Any, Schema], dict[str, Schema]]:
    """Each route's, by (route, part) and mode, and the components that they refer to."""
    wanted: list[tuple[Any, JsonSchemaMode, TypeAdapter[Any]]] = [
        ("Error", "serialization", TypeAdapter(Error)),
        ("ScreenMessage", "validation", TypeAdapter(ScreenMessage)),
        ("ServerMessage", "serialization", TypeAdapter(ServerMessage)),
    ]
    for route in routes():
        wanted.append(((route, "parameters"), "validation", route.parameters))
        if route.body_fields:
            wanted.append(((route, "body"), "validation", route.body))
        if _special_replies(route) is None:
            wanted.append(((route, "reply"), "serialization", TypeAdapter(reply_shape(route.call.response.DESCRIPTOR))))
    found, rest = TypeAdapter.json_schemas(wanted, ref_template=_SCHEMAS + "{model}", schema_generator=_Schemas)
    schemas = {key: schema for (key, _), schema in found.items()}
    return schemas, rest["$defs"] | {name: schemas[name] for name in ("ScreenMessage", "ServerMessage")}


def _review_schemas() -> dict[str, Schema]:
    """Its parts are named ReviewFinding and so on, since some messages have their plain names."""
    review = TypeAdapter(Review).json_schema(
        ref_template=_SCHEMAS + "Review{model}", schema_generator=_Schemas, mode="serialization"
    )
    return {f"Review{name}": part for name, part in review.pop("$defs").items()} | {"Review": review}


def _operation(route: Route, parameters: Schema, schemas: dict[Any, Schema]) -> Schema:
    rule = route.call.rule
    roles = [words_of(Role.DESCRIPTOR)[role] for role in rule.roles if role != Role.ROLE_SERVICE]
    suspended = " Works while the studio is suspended." if rule.while_suspended else ""
    replies = _special_replies(route) or {"200": {"description": "Done", **_json(schemas[route, "reply"])}}
    operation = {
        "operationId": to_snake(route.call.name),
        "tags": [to_snake(route.call.service.removesuffix("Service"))],
        "summary": rule.summary,
        "description": f"Roles: {', '.join(roles)}.{suspended}",
        "x-roles": roles,
        "security": [{"bearer": []}, {"cookie": []}] if needs_sign_in(route.path) else [],
        "parameters": _parameters(route, parameters),
        "responses": replies
        | {str(status): {"$ref": f"#/components/responses/Error{status}"} for status in _errors(route)},
    }
    if route.takes_file:
        operation["requestBody"] = {"required": True, "content": {"application/octet-stream": _FILE}}
    elif route.body_fields:
        required = any(field_rule(field).required for field in route.body_fields)
        operation["requestBody"] = {"required": required, **_json(schemas[route, "body"])}
    return operation


def _parameters(route: Route, shape: Schema) -> list[Schema]:
    required = (*route.path_names, *shape.get("required", ()))
    return [
        {
            "name": name,
            "in": "path" if name in route.path_names else "query",
            "required": name in required,
            "schema": it,
        }
        for name, it in shape["properties"].items()
    ]


def _special_replies(route: Route) -> Schema | None:
    if route.takes_file:
        return {"202": {"description": _PIECE_TAKEN}, "204": {"description": "The whole file is stored"}}
    if route.call.response is Empty:
        return {"204": {"description": "Done"}}
    if route.call.response is File:
        return {"200": {"description": "The file", "content": {"*/*": _FILE}}}
    if route.call.response is Download:
        parts = {"200": "The file", "206": "The part that `Range` asked for"}
        return {status: {"description": text, "content": {"*/*": _FILE}} for status, text in parts.items()}
    return {"200": {"description": "The picture", "content": {"image/jpeg": _FILE}}} if route.gives_picture else None


def _errors(route: Route) -> list[int]:
    has_body = route.takes_file or bool(route.body_fields)
    applies = {400: bool(route.body_fields), 408: has_body, 413: has_body, 416: route.call.response is Download}
    return [status for status in _ERRORS if applies.get(status, True)]


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


if __name__ == "__main__":
    sys.stdout.write(json.dumps(document(), indent=2) + "\n")
