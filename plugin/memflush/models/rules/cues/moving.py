"""The wording of "X is on this date" and "X is moved to that date", as patterns over lower-case text.

The lists are short on purpose. A word that none of them has counts as part of X, and X must be the same in
both sentences, so "not", "maybe" or "her" prevents a match without being listed.
"""

import re


def _any_of(spaced: str, chinese: str) -> re.Pattern[str]:
    """Commas part the choices."""
    choices = "|".join(" ".join(choice.split()) for choice in spaced.split(","))
    return re.compile(rf"(?<![\w'])(?:{choices})(?![\w'])|{chinese}")


MOVED = _any_of(
    """moved, postponed(?: until)?, rescheduled(?: for)?, pushed(?: back)?, brought forward, changed,
    перен(?:если|ес|есла|есен[аоы]?|осим|осится), сдвинули, сдвигаем,
    (?:dời|lùi|hoãn|đổi)(?: lại)?""",
    "(?:推迟|延期|提前|改期|[改挪延推])[到至]|改[为成在]",
)
NEUTRAL = _any_of(
    """change of plans?, (?:update|correction)(?=:), actually, ok, okay, so, now, the, is, are, has, have,
    been, was, will be, on, at, to, i, we, i've, we've, we'll, we will, decided, agreed,
    (?:set|scheduled|planned) for,
    планы (?:изменились|поменялись), поправка(?=:), мы, я, решили, будет, назначен[аоы]?, назначили, на, в,
    (?:thay )?đổi kế hoạch, đính chính, mình, tôi, chốt, quyết định, là, sẽ, đã, được, bị, vào, lúc, sang,
    đến, tới, rồi, nhé""",
    "计划有变|更正|我们|决定|已经|(?<!改)定?在|定于|[我把是了的]",
)
TOWARDS = re.compile(r"(?:\b(?:to|until|for|на|sang|đến|tới)|[到至为成]|改在)\s*(?:the )?$")
"""Before the new date. "We moved the piano on 3 March" changes no plan."""
PRONOUNS = frozenset(["it", "s", "this", "that", "это", "его", "ее", "nó", "cái", "đó", "này", *"它这那个"])
"""Alone, they name nothing."""
REASON = re.compile(
    r"(?:\b(?:because|потому что|так как|(?:bởi )?vì)\b|因为)"
    r"(?:(?!\b(?:and|but|so|и|но|а|và|nhưng|nên)\b|而且|但|所以)[^,;?，；？])*"
)
"""It ends where another statement could begin."""
INVERTED = re.compile(r"(?:^|[,:] )(?:(?:so|ok|okay|now) )*(?:has|have|is|are|was|will)\b")
"""A question, even without its mark."""
CLOCK = re.compile(
    r"(?<![\d:])(?:\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d|\d\d?(?:h(?:\d\d)?| giờ(?: sáng| chiều| tối)?)\b)"
    r"|(?:[上下]午|晚上)?\d\d?点半?"
)

MONTHS = (
    ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"),
    ("янв", "фев", "мар", "апр", "мая", "июн", "июл", "авг", "сен", "окт", "ноя", "дек"),
)
_MONTH = (
    "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?|september"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|января|февраля|марта|апреля|мая|июня|июля|августа|сентября"
    "|октября|ноября|декабря)"
)
_WEEKDAY = (
    "(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|понедельник|вторник|сред[ау]|четверг|пятниц[ау]|суббот[ау]"
    "|воскресенье|thứ (?:hai|ba|tư|năm|sáu|bảy)|chủ nhật)"
)
DATES = [
    re.compile(rf"(?P<former>\b(?:from|со?|từ) |从)?(?:{_WEEKDAY},? )?(?<![\d/-]){form}")
    for form in (
        rf"(?P<day>\d\d?)(?:st|nd|rd|th)?(?: of)? {_MONTH}\b",
        rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?\b",
        r"(?P<month>\d\d?)月(?P<day>\d\d?)[日号](?:(?:周|星期)[一二三四五六日天])?",
        r"(?:ngày )?(?P<day>\d\d?) tháng (?P<month>\d\d?)\b",
        r"ngày (?P<day>\d\d?)/(?P<month>\d\d?)\b",
    )
]
