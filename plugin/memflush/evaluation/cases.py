"""Labelled transcripts: one with a file of labels beside it, or an AMI meeting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

import orjson
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from memflush.errors import InputError
from memflush.evaluation.matching import Label, QuotedLabel, Summary, letters
from memflush.message import Message
from memflush.text import decode, shorten

_LABELS = ".labels.json"
_AMI_KINDS = {"decisions": "decision", "actions": "action", "problems": "problem"}
_AMI_CREDIT = "the AMI Consortium's annotators"
_MEETING_START = datetime(2005, 1, 3, 9, tzinfo=UTC)  # the files have no date, and a note needs one
_FIRST_TURN_LINE = 2  # after the session's header


def _object(**required: object) -> dict[str, Any]:
    return {"type": "object", "required": list(required), "properties": required}


def _list(entry: object) -> dict[str, Any]:
    return {"type": "array", "items": entry}


_TEXT = {"type": "string"}
_NEEDLE = {"type": ["string", "array"], "items": _TEXT, "minItems": 1}
_LABEL = _object(kind=_TEXT, quote=_TEXT, needle=_NEEDLE) | {"required": ["kind", "quote"]}
_LABELS_SCHEMA = _object(labelled_by=_TEXT, items=_list(_LABEL))
_MEETING_SCHEMA = _object(
    turns=_list(_object(speaker=_TEXT, text=_TEXT)),
    links={"type": "object", "additionalProperties": _list(_list(_object(turn={"type": "integer"})))},
    **dict.fromkeys(_AMI_KINDS, _list(_TEXT)),
)


@dataclass(frozen=True)
class Case:
    file: Path
    labelled_by: str
    labels: tuple[Label, ...]
    converted: bytes | None = None
    """The transcript, if the file is not one itself."""

    def transcript_in(self, scratch: Path) -> Path:
        if self.converted is None:
            return self.file
        path = scratch / f"{self.file.stem}.jsonl"
        path.write_bytes(self.converted)
        return path

    def placed_in(self, dialogue: Sequence[Message], zone: tzinfo) -> "Case":
        """With each quote traced to its message."""
        labels = [x.placed_in(dialogue, zone) if isinstance(x, QuotedLabel) else x for x in self.labels]
        for label in labels:
            if isinstance(label, QuotedLabel) and not (label.lines or label.needles):
                raise InputError(
                    f"{self.file.with_suffix(_LABELS)}: no message holds the quote {label.text!r}."
                )
        return replace(self, labels=tuple(labels))


def cases_in(folders: Sequence[Path]) -> list[Case]:
    """All of them up front, so that a wrong file is refused before anything is spent."""
    cases: list[Case] = []
    for folder in dict.fromkeys(folders):
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder.")
        if not (files := sorted(folder.glob("*.json"))):
            raise InputError(f"{folder} holds no NAME{_LABELS} and no AMI meeting.")
        cases += [_labelled(file) if file.name.endswith(_LABELS) else _meeting(file) for file in files]
    return cases


def _labelled(file: Path) -> Case:
    content = _read(file, _LABELS_SCHEMA, "a file of labels")
    transcript = file.with_name(f"{file.name.removesuffix(_LABELS)}.jsonl")
    if not transcript.is_file():
        raise InputError(f"{file} has no {transcript.name} beside it.")
    labels = []
    for item in content["items"]:
        spellings = [item["needle"]] if isinstance(item.get("needle"), str) else item.get("needle", [])
        if not all(map(letters, spellings)):
            raise InputError(f"{file}: a needle with no letter or digit would match anything: {spellings}")
        labels.append(QuotedLabel(item["kind"], item["quote"], tuple(spellings)))
    return Case(transcript, content["labelled_by"], tuple(labels))


def _meeting(file: Path) -> Case:
    meeting = _read(file, _MEETING_SCHEMA, "an AMI meeting")
    labels: list[Label] = []
    for section, kind in _AMI_KINDS.items():
        sentences, links = meeting[section], meeting["links"].get(section, [])
        if len(links) != len(sentences):
            raise InputError(f"{file}: links.{section} must have one list for each of the {section}.")
        for sentence, linked in zip(sentences, links, strict=True):
            lines = frozenset(_FIRST_TURN_LINE + link["turn"] for link in linked)
            labels.append(Summary(kind, sentence, lines))
    return Case(file, _AMI_CREDIT, tuple(labels), _as_transcript(file.stem, meeting["turns"]))


def _as_transcript(name: str, turns: Sequence[dict[str, Any]]) -> bytes:
    """As if the owner passed on the meeting turn by turn, and the assistant only listened."""
    records: list[dict[str, Any]] = [{"type": "session", "version": 4, "id": name}]
    records += [
        {
            "type": "message",
            "id": f"turn-{number}",
            "timestamp": _MEETING_START + timedelta(seconds=number),
            "message": {"role": "user", "content": f"{turn['speaker']}: {turn['text']}"},
        }
        for number, turn in enumerate(turns)
    ]
    return b"".join(orjson.dumps(record) + b"\n" for record in records)


def _read(file: Path, schema: dict[str, Any], what: str) -> Any:
    try:
        content = orjson.loads(decode(file.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except orjson.JSONDecodeError as error:
        raise InputError(f"{file} is not JSON: {error}") from None
    if problem := best_match(Draft202012Validator(schema).iter_errors(content)):
        raise InputError(f"{file} is not {what}. At {problem.json_path}: {shorten(problem.message, 120)}")
    return content
