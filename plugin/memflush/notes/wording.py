"""The few words of our own that stand in a note, in the language of the conversation."""

import re
from dataclasses import dataclass
from datetime import date

from memflush.language import Language, language_of
from memflush.notes.item import Kind


@dataclass(frozen=True)
class Wording:
    sections: str
    """One heading for each `Kind`, in its order, with bars between."""
    why: str
    owner: str
    until: str
    replaces: str
    by: str
    full_stop: str = "."

    def section(self, kind: Kind) -> str:
        return self.sections.split("|")[list(Kind).index(kind)]


WORDING: dict[Language, Wording] = {
    "en": Wording(
        "Decisions|Constraints|Open questions|Preferences|Corrections|Facts|Outcomes",
        "Why: ",
        "Owner: ",
        "Until: ",
        "Replaces: ",
        "From: ",
    ),
    "zh": Wording(
        "决定|约束|待解决的问题|偏好|纠正|事实|结果", "原因：", "负责人：", "截至：", "取代：", "来自：", "。"
    ),
    "ru": Wording(
        "Решения|Ограничения|Открытые вопросы|Предпочтения|Поправки|Факты|Итоги",
        "Причина: ",
        "Отвечает: ",
        "До: ",
        "Заменяет: ",
        "Источник: ",
    ),
    "vi": Wording(
        "Quyết định|Ràng buộc|Câu hỏi còn mở|Sở thích|Đính chính|Thông tin|Kết quả",
        "Lý do: ",
        "Phụ trách: ",
        "Đến: ",
        "Thay cho: ",
        "Nguồn: ",
    ),
}

_DETAIL = re.compile(
    rf"(?<=[.!?。！？…]) (?:{'|'.join(label for w in WORDING.values() for label in (w.why, w.until, w.by))})"
)


def statement_in(text: str) -> str:
    """An item's text up to its reason, end date or source."""
    return _DETAIL.split(text, 1)[0]


def compose(text: str, *, why: str = "", owner: str = "", until: date | None = None, by: str = "") -> str:
    """An item's text followed by those details that it does not state itself."""
    wording = WORDING[language_of(text)]
    details = [(wording.why, why), (wording.owner, owner), (wording.until, str(until or ""))]
    added = [label + detail for label, detail in details if detail.casefold() not in text.casefold()]
    if by:
        added.append(wording.by + by)
    if not added:
        return text
    return " ".join(part if part[-1] in ".!?。！？…" else part + wording.full_stop for part in [text, *added])
