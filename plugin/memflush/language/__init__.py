"""English, Chinese, Russian and Vietnamese: terms, dates and set phrases."""

import re
from typing import Literal

Language = Literal["en", "zh", "ru", "vi"]
_LETTERS: dict[Language, re.Pattern[str]] = {
    "zh": re.compile("[\u4e00-\u9fff]"),
    "ru": re.compile("[а-яё]", re.IGNORECASE),
    "vi": re.compile("[ăđơư\u1ea0-\u1ef9]", re.IGNORECASE),
}


def language_of(text: str) -> Language:
    """Which of the four languages a text is in. Code and names in Latin letters do not sway it."""
    counts = {language: len(letters.findall(text)) for language, letters in _LETTERS.items()}
    likeliest = max(counts, key=lambda language: counts[language])
    return likeliest if counts[likeliest] * 25 > len(text) else "en"
