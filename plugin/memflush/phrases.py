"""Set phrases that change what memflush does, in English, Chinese, Russian and Vietnamese."""

import re

_REMEMBER = re.compile(r"(?<!you )remember (?:this|that)|don'?t forget|记住|запомни|ghi nhớ|nhớ nhé", re.I)
_SMALL_TALK = re.compile(r"\W*(?:(?:hi|hello|thanks|thank you|ok|你好|谢谢|привет|спасибо|cảm ơn)\W*)*", re.I)


def asks_to_remember(text: str) -> bool:
    return bool(_REMEMBER.search(text))


def is_small_talk(text: str) -> bool:
    return len(text) < 200 and bool(_SMALL_TALK.fullmatch(text))
