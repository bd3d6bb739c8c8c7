"""Links between notes, as Obsidian resolves them: wikilinks by name, Markdown links by path."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

_CODE = re.compile(r"^(`{3,}|~{3,}).*?^\1|`[^`\n]+`|<!--.*?-->", re.DOTALL | re.MULTILINE)
_LINK = re.compile(
    r"(?<!\\)\[\[(?P<wiki>[^\[\]|\n]+?)(?:\\?\|[^\[\]\n]*)?\]\]"
    r"|(?<!\\)\[[^\[\]\n]*\]\((?:<(?P<spaced>[^<>\n]+)>|(?P<path>[^\s()]+))(?: \"[^\"\n]*\")?\)"
)
_HAS_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:|//")


@dataclass(frozen=True)
class Link:
    line: int
    target: str
    """Empty for a link within the note."""
    anchor: str
    """A heading, or a block id with its `^`."""
    is_wikilink: bool

    @property
    def depends_on_place(self) -> bool:
        """Whether it breaks when either note moves to another folder."""
        return bool(self.target) and (not self.is_wikilink or "/" in self.target)


def links_in(text: str) -> Iterator[Link]:
    prose = _CODE.sub(lambda code: "\n" * code[0].count("\n"), text)
    for number, line in enumerate(prose.split("\n"), 1):
        for link in _LINK.finditer(line):
            address = link["wiki"] or unquote(link["spaced"] or link["path"])
            if link["wiki"] or not _HAS_SCHEME.match(address):
                target, _, anchor = address.partition("#")
                yield Link(number, target.strip(), anchor.strip(), is_wikilink=bool(link["wiki"]))


def with_links_named(text: str) -> str:
    """Each link to a note as `[[its name]]`, whatever its form, folder and label. A day is no name."""

    def name(link: re.Match[str]) -> str:
        address = link["wiki"] or unquote(link["spaced"] or link["path"])
        if not link["wiki"] and _HAS_SCHEME.match(address):
            return link[0]
        stem = posixpath.basename(address.partition("#")[0].strip()).removesuffix(".md")
        return f"[[{stem}]]" if any(character.isalpha() for character in stem) else ""

    return _LINK.sub(name, text)


class Vault:
    def __init__(self, paths: Iterable[str]) -> None:
        """`paths` are those of all files, from the workspace, with forward slashes."""
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths, key=len):
            self._by_name[_key(posixpath.basename(path))].append(path)

    def resolve(self, link: Link, source: str) -> list[str]:
        """The files that a link in `source` may mean, the likeliest first. None means that it is broken."""
        if not link.target:
            return [source]
        target = _key(link.target)
        beside = posixpath.normpath(posixpath.join(_key(posixpath.dirname(source)), target))
        named = self._by_name.get(posixpath.basename(target), [])
        return [path for path in named if _key(path) == beside] or [
            path for path in named if f"/{_key(path)}".endswith(f"/{target.lstrip('/')}")
        ]


def _key(path: str) -> str:
    return path.casefold().removesuffix(".md")
