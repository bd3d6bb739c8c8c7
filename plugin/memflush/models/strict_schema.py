"""One schema, reduced to what the constrained decoding of every vendor accepts."""

from typing import Any

from memflush.models.chat import Request


def strict(schema: dict[str, Any]) -> dict[str, Any]:
    """Limits are dropped and every property is required. The full schema is checked on our side."""
    reduced: dict[str, Any] = {key: schema[key] for key in ("type", "enum", "description") if key in schema}
    if "items" in schema:
        reduced["items"] = strict(schema["items"])
    if "properties" in schema:
        reduced["properties"] = {name: strict(part) for name, part in schema["properties"].items()}
        reduced |= {"required": list(schema["properties"]), "additionalProperties": False}
    return reduced


def response_format(request: Request) -> dict[str, Any]:
    """The request's schema in the form that Chat Completions takes."""
    described = {"name": request.schema_name, "strict": True, "schema": strict(request.schema)}
    return {"type": "json_schema", "json_schema": described}
