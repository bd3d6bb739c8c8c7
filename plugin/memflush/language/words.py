"""Words as the checks compare them, in English, Chinese, Russian and Vietnamese."""

import re
import unicodedata
from functools import lru_cache

from memflush.language.terms import CHINESE_FUNCTION_WORDS, FUNCTION_WORDS
from memflush.text import CJK

_JOINTS = """
    accepts belongs binds calls charges comes connects contains costs depends drives exposes expires feeds
    gets gives goes handles holds hosts includes keeps knows leads likes listens lives looks loves maintains
    makes manages means needs owns pays plays prefers provides reads relies requires runs says sells sends
    serves sits speaks stands starts stays stores supports takes talks teaches uses wants works writes
    built bought chose chosen done gave given held kept led made paid ran sent set sold taken took went
    written buy keep live need prefer take use want
    above across against along always around behind below beside between cannot every inside near never next
    no not now off only onto out outside over per since still through under until up via within without

    живет живёт использует используем лежит написан написана написано находится обслуживает отвечает
    работает сделан сделана стоит хранит хранится хранятся не через под над после перед только это

    bằng bởi chạy dùng do đặt đến không làm lưu nằm sống tại thuộc trên dưới từ viết
"""
_TIMES = """
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december minute hour day week month year morning evening today tomorrow
    hourly daily weekly monthly yearly понедельник вторник четверг пятницу субботу воскресенье ngày tuần tháng
"""
_ENGLISH_PAST = re.compile(r"[a-z]{2,}[^e]ed")
_WORDS = FUNCTION_WORDS | frozenset(_JOINTS.split())
_TIME_WORDS = frozenset(_TIMES.split())

JOINTS_IN_TEXT = re.compile(
    f"{CHINESE_FUNCTION_WORDS}|提供|使用|负责|位于|属于|部署|运行|保存|依赖|已经|[在由和与把被给从到都也就要有]"
    "|phục vụ|cung cấp|sử dụng|phụ trách|quản lý|triển khai"
)
"""Those that are not one word between spaces."""


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


WORD = re.compile(rf"[{CJK}]|\d+|[^\W\d_{CJK}]+(?:['’][a-zA-Z]+)?")

_NUMBER_NAMES = [
    "zero one two three four five six seven eight nine ten eleven twelve",
    "零 一 二|两 三 四 五 六 七 八 九 十",
    "ноль один|одна|одно два|две|двух три|трех четыре пять|пяти шесть семь восемь девять десять",
    "- một hai ba bốn năm sáu bảy tám chín mười",
]
_NUMBERS = {
    name: str(value)
    for names in _NUMBER_NAMES
    for value, forms in enumerate(names.split())
    for name in forms.split("|")
} | {"fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40", "fifty": "50", "sixty": "60"}

_NEGATIONS = word_set(
    "no not never none nothing without cannot dont doesnt didnt wont cant isnt arent "
    "wasnt shouldnt mustnt avoid stop except 不 没 别 无 勿 未 禁 не нет ни никогда нельзя "
    "без không ko chẳng chưa đừng cấm"
)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_RUSSIAN_MONTH = r"(?:январ|феврал|март|апрел|ма|июн|июл|август|сентябр|октябр|ноябр|декабр)[яа]"
_YEAR = r"(?:,? \d{4})?"
DATE = re.compile(
    r"(?<!\d)\d{4}-\d\d-\d\d|(?<!\d)\d\d?[./]\d\d?[./]\d{4}|(?:\d{4}年)?\d\d?月\d\d?[日号]"
    rf"|\b{_MONTH} \d\d?(?:st|nd|rd|th)?\b{_YEAR}|\b\d\d?(?:st|nd|rd|th)?(?: of)? {_MONTH}{_YEAR}"
    rf"|\b\d\d? {_RUSSIAN_MONTH}\b{_YEAR}|\bngày \d\d?(?:/| tháng )\d\d?(?:(?:/| năm )\d{{4}})?"
    r"|\b(?:today|tonight|tomorrow|tmrw|yesterday"
    r"|(?:(?:next|this|last) )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:next|this|last) (?:week|month)|сегодня|(?:после)?завтра|вчера|hôm nay|hôm qua|ngày mai)\b"
    r"|[今明后昨]天|[下本这上]?周[一二三四五六日]",
    re.IGNORECASE,
)
"""A day, written out or relative. Models rightly turn one form into the other."""


@lru_cache(maxsize=20_000)
def canonical(word: str) -> str:
    """One spelling for a word: lower case, no apostrophe, and digits for a small number."""
    word = re.sub("['’]", "", unicodedata.normalize("NFKC", word).casefold()).replace("ё", "е")
    return (word.lstrip("0") or "0") if word.isdecimal() else _NUMBERS.get(word, word)


@lru_cache(maxsize=20_000)
def unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.replace("đ", "d"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words(text: str) -> list[str]:
    return [canonical(word) for word in WORD.findall(text)]


def is_negation(word: str) -> bool:
    return word in _NEGATIONS


def is_time(word: str) -> bool:
    """All sorts of things happen on a Friday, so it ties nothing together."""
    return word.casefold().removesuffix("s") in _TIME_WORDS


def is_joint(word: str) -> bool:
    return word.casefold() in _WORDS or _ENGLISH_PAST.fullmatch(word) is not None
