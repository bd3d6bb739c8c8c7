"""Words that keep a conversation going and name nothing, in English, Russian, Vietnamese and Chinese.

`phrases.is_small_talk` knows whole phrases, and errs towards content, because a flush must lose nothing.
Here the cost runs the other way: "that's awesome!" matches every earlier "that's awesome!" perfectly.
"""

import re

from memflush.language.phrases import plain
from memflush.language.terms import subject_words, terms_of

_SPACED = """
    absolutely actually afternoon agree ah ahead alright amazing anyway appreciate aw awesome aww bad
    beautiful best better bit brilliant bye carry cheers clear come congrats congratulations continue cool
    correct crazy cute damn day definitely enjoy enough evening everything exactly excellent fair fantastic
    feel fine fun funny get glad go god good got great guess ha haha hahaha hang happy hear hehe hello help
    helpful hey hi hilarious hm hmm hold hope idea indeed interesting job keep know later let like lol long
    look lot love lovely luck make man maybe mind minute moment morning need next nice night no nope not
    nothing now oh ok okay omg one out perfect plan please pretty problem proceed quite really right rock sad
    say sec second see sense seriously something soon sorry sound stop stuff super sure sweet take talk thank
    thing think time today tomorrow totally true try ugh understand up wait way week weekend well whoa
    wonderful work worry wow yay yeah yep yes yet

    ага верно вперед вроде давай дальше делай день думаю жаль ждать здорово идея именно интересно класс круто
    ладно минутку могу молодец надо не нет ну ого ок отлично очень погоди подожди пожалуйста понял понятно
    правда прекрасно привет продолжай работа сделай сейчас секунду смешно согласен согласна спасибо супер
    точно ура хаха хорошо

    cảm chào chờ chút cứ đi đợi đồng đúng ghê giỏi hay hiểu không ko làm lắm luôn nha nhỉ nữa ơi ơn quá rất
    rồi thật thế thôi tiếp tốt trời tục tuyệt ừ vâng vui xíu ý bạn
"""
_CHINESE = re.compile(
    "继续|没问题|没错|不错|可以|同意|明白|知道|谢谢|辛苦|厉害|有意思|有趣|恭喜|稍等|等一下|等等|就这样|这样|这么办"
    "|非常|真是|开始|主意|[好行对嗯哦哈哇呀啦嘛太真很挺棒干得做就那这先再请]"
)
# A day or a feast is a subject ("Friday works"), except in a wish. Matched against `plain` text.
_WISH = re.compile(
    r"\b(?:happy|merry|have an? (?:good|great|nice|lovely|wonderful)|enjoy (?:your|the)) "
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|holidays?|birthday|new year|christmas|xmas|easter"
    r"|thanksgiving|halloween|hanukkah|diwali|eid)\b"
    r"|\b(?:со? (?:понедельником|пятницей|праздник(?:ом|ами)|днем рождения|новым годом|рождеством"
    r"|наступающим)"
    r"|(?:хорош|отличн|приятн)(?:его|ого|ей|ой|их|ых) (?:понедельника|пятницы|недели|выходных|праздников))\b"
    r"|(?:祝[你您]?)?(?:(?:周|星期)[一二三四五六日天末]|新年|春节|中秋|国庆|圣诞|生日|节日|假期)节?(?:快乐|愉快)"
    r"|\bchuc mung (?:nam moi|sinh nhat|giang sinh)\b"
    r"|\b(?:chuc (?:\w+ )?)?(?:thu (?:hai|ba|tu|nam|sau|bay)|chu nhat|cuoi tuan|nam moi|sinh nhat|giang sinh"
    r"|tet) vui ve\b"
)
_CHATTER = frozenset(terms_of(_SPACED)[0])


def is_chatter(text: str) -> bool:
    return subject_words(_CHINESE.sub(" ", _without_wishes(text))) <= _CHATTER


def _without_wishes(text: str) -> str:
    for wish in _WISH.finditer(plain(text)):
        text = text[: wish.start()] + " " * len(wish[0]) + text[wish.end() :]
    return text
