"""Prints docs/reference.md, from the API's description and the `--help` of the given program."""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import help_text

Schema = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
API = json.loads((ROOT / "src/api/openapi.json").read_text())
SCHEMAS: dict[str, Schema] = API["components"]["schemas"]

# Values with a notation of their own, which is not spelled out at each use.
TYPE_NAMES = {
    "Duration": "duration",
    "ByteCount": "size",
    "WarehouseReference": "warehouse",
    "ScopeReference": "scope",
    "MappingReference": "mapping",
}

INTRODUCTION = """\
# Reference

Look up a [key](#keys) of the config file, a [command](#commands) or a [route](#routes) of the API.
`make reference` generates this page from the program, so do not edit it."""


def name_of(schema: Schema) -> str:
    return str(schema.get("$ref", "")).rpartition("/")[2]


def resolved(schema: Schema) -> Schema:
    return SCHEMAS.get(name_of(schema), {}) | schema


def type_of(schema: Schema) -> str:
    if name_of(schema) in TYPE_NAMES:
        return TYPE_NAMES[name_of(schema)]
    schema = resolved(schema)
    if "enum" in schema:
        return " or ".join(f"`{value}`" for value in schema["enum"])
    if "oneOf" in schema:
        return " or ".join(map(type_of, schema["oneOf"]))
    if "items" in schema:
        return f"list of {type_of(schema['items'])}"
    if schema.get("additionalProperties"):
        return f"map of {type_of(schema['additionalProperties'])}"
    return str(schema["type"] if isinstance(schema["type"], str) else schema["type"][0])


def shown(value: object) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def key_rows(schema: Schema, prefix: str = "") -> Iterator[Sequence[str]]:
    """An object's keys, each followed by those inside it."""
    for key, field in schema.get("properties", {}).items():
        whole = resolved(field)
        default = whole.get("default", schema.get("default", {}).get(key))
        if key in schema.get("required", []):
            default_text = "required"
        else:
            default_text = "" if default is None or isinstance(default, dict) else shown(default)
        element = whole.get("items", {})
        meaning = whole.get("description") or resolved(element).get("description", "")
        yield f"`{prefix}{key}`", type_of(field), default_text, meaning
        yield from key_rows(whole, f"{prefix}{key}.")
        yield from key_rows(element, f"{prefix}{key}[].")
        yield from key_rows(whole.get("additionalProperties") or {}, f"{prefix}{key}.NAME.")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = [[cell.replace("|", r"\|") for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def keys() -> Iterator[str]:
    yield "## Keys"
    yield "[Configuration](configuration.md) explains durations, sizes, scopes and mappings."
    for section in SCHEMAS["Kind"]["enum"]:
        fields = SCHEMAS[section.removesuffix("s").title().replace("-", "") + "Fields"]
        yield f"### {section}"
        yield table(["Key", "Type", "Default", "Meaning"], key_rows(fields))


def flag_row(option: help_text.Option) -> Sequence[str]:
    value = option.value.removesuffix(":UINT").removesuffix(":POSITIVE")
    default = f" (default {shown(option.default)})" if option.default else ""
    return shown(f"{', '.join(option.names)} {value}".strip()) + default, option.description


def commands(program: Path) -> Iterator[str]:
    yield "## Commands"
    yield "`serac --version` prints the version, and every command takes `-h` or `--help`."
    for command in help_text.read(program).commands:
        lines = subprocess.check_output([program, command.name, "--help"], text=True).splitlines()
        usage = next(line for line in lines if line.startswith(f"serac {command.name} "))
        options = [option for option in command.options if "--help" not in option.names]
        yield f"### serac {command.name}"
        yield f"`{usage.strip()}`: {command.description}."
        yield table(["Flag", "Meaning"], map(flag_row, options))


def routes() -> Iterator[str]:
    yield "## Routes"
    yield "[API](api.md) has the rules that they share. The role is the least that may call one."
    rows = [
        (f"`{method.upper()} {path}`", operation["x-role"], operation["summary"])
        for path, methods in sorted(API["paths"].items())
        for method, operation in methods.items()
        if method != "parameters"
    ]
    yield table(["Route", "Role", "Meaning"], rows)


if __name__ == "__main__":
    print(INTRODUCTION, *keys(), *commands(Path(sys.argv[1])), *routes(), sep="\n\n")
