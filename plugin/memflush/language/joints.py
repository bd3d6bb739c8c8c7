"""Words that stand between the things of a statement, in English, Russian, Vietnamese and Chinese.

They need not be complete. A verb that is missing sticks to the name beside it, which still matches in part.
"""

import re

from memflush.language.lists import CHINESE_FUNCTION_WORDS, FUNCTION_WORDS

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


def is_time(word: str) -> bool:
    """All sorts of things happen on a Friday, so it ties nothing together."""
    return word.casefold().removesuffix("s") in _TIME_WORDS


def is_joint(word: str) -> bool:
    return word.casefold() in _WORDS or _ENGLISH_PAST.fullmatch(word) is not None
