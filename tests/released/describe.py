"""The public surface of the code as it is now, in sections. Each maps a name to the words that it has.

To record a release: python -m tests.released.describe > fixtures/released/COMMIT/surface.json
"""

import inspect
import json
import sqlite3
import subprocess
import tempfile
from collections import defaultdict
from contextlib import closing
from enum import Enum
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import get_args, get_type_hints

import click
import psycopg

import memflush
from memflush import Memory
from memflush.config import load
from memflush.curation.audit import Scope
from memflush.curation.verdicts import Action
from memflush.frontends.cli import main
from memflush.notes.item import Kind
from tests.released import outputs
from tests.released.programs import ROOT, Peer, child, postgres, require, sandbox, state_folder

_INTERNAL = {"store"}


def names(folder):
    yield "memflush", [name for name in memflush.__all__ if hasattr(memflush, name)]
    yield "memflush.config.load", [name for name in load.__all__ if hasattr(load, name)]
    yield "scripts", [f"{s.name}={s.value}" for s in entry_points(group="console_scripts", name="memflush")]
    for enum in (Kind, Action):
        yield enum.__name__, [f"{name}={member.value}" for name, member in enum.__members__.items()]
    with Memory(folder) as memory:
        yield "Memory", _public(memory)
        yield "curator", _public(memory.curator)


def signatures(folder):
    for name, function in [("Memory", Memory), ("Scope", Scope), *_functions(folder)]:
        parameters = inspect.signature(function).parameters.values()
        bare = [
            p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...)
            for p in parameters
        ]
        yield name, str(inspect.Signature(bare))[1:-1].replace("=Ellipsis", "=").replace(",", "").split()


def results(folder):
    """By the way to each result, such as `Memory.search.parts`, since its class may have any name."""
    with Memory(folder) as memory:
        yield from _fields("Memory.settings", type(memory.settings))
    yield from _fields("Scope", Scope)
    for name, function in _functions(folder):
        if name not in ("Memory.of", "load_settings", "settings_from_host"):
            yield from _fields(name, _returned(function))


def commands(folder):
    context = click.Context(main, **main.context_settings)
    every = {name: main.get_command(context, name) for name in main.list_commands(context)}
    for name, command in ({"memflush": main} | every).items():
        yield name, [word for parameter in command.get_params(context) for word in _spellings(parameter)]
        arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
        places = {argument: f"argument-{place}" for place, argument in enumerate(arguments, 1)}
        yield f"{name} requires", [places.get(p, p.opts[0]) for p in command.params if p.required]
        for argument, place in places.items():
            yield f"{name} {place}", _takes(argument)
        for option in command.params:
            if isinstance(option, click.Option) and isinstance(option.type, click.Choice):
                yield f"{name} {option.opts[0]}", list(option.type.choices)


def output(folder):
    for name, value in outputs.everyday(folder):
        yield from _keys(name, value)


def setup_output(folder):
    for name, value in outputs.installing(folder):
        yield from _keys(name, value)


def team(folder):
    with postgres() as url:
        for name, value in outputs.sharing(folder, url):
            yield from _keys(name, value)
        with psycopg.connect(url) as database:
            for table, column, kind in database.execute(
                "SELECT table_name, column_name, udt_name FROM information_schema.columns"
                " WHERE table_schema = 'memflush' ORDER BY table_name, ordinal_position"
            ):
                yield f"table {table}", [f"{column}:{kind}"]
            functions = "SELECT proname FROM pg_proc WHERE pronamespace = 'memflush'::regnamespace ORDER BY 1"
            yield "functions", [name for (name,) in database.execute(functions)]


def schemas(folder):
    for name in ("config", "flush"):
        yield from _properties(name, json.loads((ROOT / "schemas" / f"{name}.schema.json").read_bytes()))


def adapter(folder):
    script = "console.log(JSON.stringify({ ...(await import('./surface.js')) }))"
    command = [require("node"), "--input-type=module", "--eval", script]
    surface = json.loads(subprocess.check_output(command, cwd=ROOT / "plugin" / "openclaw"))
    yield "commands", [f"/{command['name']}" for command in surface["COMMANDS"]]
    yield from _tools({tool["name"]: tool["parameters"] for tool in surface["TOOLS"]})


def mcp(folder):
    with child("memflush", "mcp", "--workspace", folder) as process:
        peer, client = Peer(process), {"name": "test", "version": "1"}
        peer.call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        peer.send(method="notifications/initialized")
        yield from _tools({tool["name"]: tool["inputSchema"] for tool in peer.call("tools/list")["tools"]})


def journal(folder):
    Memory(folder).close()
    with closing(sqlite3.connect(state_folder(folder) / "journal.sqlite")) as database:
        for table, column in database.execute(
            "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
            " WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'"
        ):
            yield table, [column]


_SECTIONS = [names, signatures, results, commands, output, setup_output, team, schemas, adapter, mcp, journal]
SECTIONS = {section.__name__: section for section in _SECTIONS}


def describe(section):
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, sandbox(folder := Path(scratch).resolve()):
        for name, words in SECTIONS[section](folder):
            found[name] += [word for word in words if word not in found[name]]
    return {name: " ".join(words) for name, words in found.items()}


def _public(thing):
    return [name for name in dir(thing) if not name.startswith("_") and name not in _INTERNAL]


def _functions(folder):
    """Taken from the class, so that `self` tells a method from a static one."""
    with Memory(folder) as memory:
        owners = {"Memory": Memory, "curator": type(memory.curator)}
    for prefix, owner in owners.items():
        yield from (
            (f"{prefix}.{n}", getattr(owner, n)) for n in _public(owner) if callable(getattr(owner, n))
        )
    yield from ((name, getattr(load, name)) for name in load.__all__)


def _returned(function):
    """Only the return annotation is evaluated: the others may name what is imported for type checks alone."""
    function = inspect.unwrap(function)
    annotation = function.__annotations__.get("return")
    return eval(annotation, function.__globals__) if isinstance(annotation, str) else annotation


def _fields(path, annotation, above=()):
    for argument in get_args(annotation):
        yield from _fields(path, argument, above)
    if not (isinstance(annotation, type) and annotation.__module__.startswith("memflush")):
        return
    if issubclass(annotation, Enum):
        values = [str(member.value) for member in annotation]
        yield path, [f"={value}" for value in values if " " not in value]  # a sentence may be reworded
    elif annotation not in above:
        fields = get_type_hints(annotation)
        for name, member in inspect.getmembers(annotation):
            if isinstance(member, property | cached_property):
                fields[name] = _returned(member.fget if isinstance(member, property) else member.func)
        public = [name for name in fields if not name.startswith("_")]
        yield path, public
        for name in public:
            yield from _fields(f"{path}.{name}", fields[name], (*above, annotation))


def _spellings(parameter):
    if isinstance(parameter, click.Argument):
        return []
    return [name + ("" if parameter.is_flag else "=") for name in parameter.opts + parameter.secondary_opts]


def _takes(argument):
    """Arguments go by their place, as their names never reach a command line."""
    return ["one", *(["many"] if argument.nargs == -1 else []), *getattr(argument.type, "choices", [])]


def _keys(path, value):
    if isinstance(value, list):
        for element in value:
            yield from _keys(f"{path}[]", element)
    elif isinstance(value, dict):
        yield path, list(value)
        for key, inner in value.items():
            yield from _keys(f"{path}.{key}", inner)


def _tools(parameters):
    yield "tools", list(parameters)
    for name, schema in parameters.items():
        yield from _properties(name, schema | {"properties": schema.get("properties", {})})


def _properties(path, schema, root=None):
    """The names in an object, and the types and the choices of each."""
    root = root or schema
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]] | schema
    types = schema.get("type", [])
    yield path, [f":{each}" for each in ([types] if isinstance(types, str) else types)]
    yield path, [f"={choice}" for choice in schema.get("enum", [])]
    if "properties" in schema:
        yield f"{path} requires", schema.get("required", [])
    inner = {f".{name}": each for name, each in schema.get("properties", {}).items()}
    inner |= {"[]": schema.get("items"), ".*": schema.get("additionalProperties")}
    for step, each in [
        *inner.items(),
        *(("", each) for each in schema.get("anyOf", schema.get("oneOf", []))),
    ]:
        if isinstance(each, dict):
            yield from _properties(path + step, each, root)


if __name__ == "__main__":
    print(json.dumps({section: describe(section) for section in SECTIONS}, indent=1, ensure_ascii=False))
