"""Set phrases that change what memflush does, in English, Chinese, Russian and Vietnamese."""

import re
import unicodedata

from memflush.language.terms import subject_words, terms_of

_ACCENTED = "".join(map(chr, [*range(0xC0, 0x1B1), *range(0x1EA0, 0x1EFA)]))
_PLAIN = {ord(letter): unicodedata.normalize("NFD", letter)[0] for letter in _ACCENTED}
_PLAIN |= dict(zip(map(ord, "đĐёЁİ’"), "dDеЕI'", strict=True))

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


def plain(text: str) -> str:
    """Lower case without accents, as people type in a hurry. Each character keeps its offset."""
    return text.lower() if text.isascii() else text.translate(_PLAIN).lower()


# A request is an imperative, so it opens a clause, after at most a few words of politeness.
_CLAUSE_START = r"(?:^|(?<=[\n.,;:!?()\"*—–，。；：！？])|(?<=\s-))[ \t]{0,8}"
_CLAUSE_END = r"(?= *(?:$|[\n.,:!]))"
_LEAD_IN = (
    r"(?:(?:please|pls|plz|and|also|but|so|oh|ok|okay|hey|btw|just|now|always|then|actually|yeah|yes|fyi"
    r"|(?:can|could|would|will) (?:you|u)|i (?:want|need|'d like) you to"
    r"|you (?:should|must|need to)|make sure (?:to|you)"
    r"|и|а|еще|да|ну|так|только|просто|пожалуйста|кстати|ок|надо|нужно|можешь|прошу"
    r"|a|va|voi|ma|hay|xin|lam on|vui long|ban|em|anh|chi|cau|may|oi|nay) ){0,4}"
)
_THIS = r"(?:this|that|it|these|those)"
# "remember that café we found" asks, with or without a question mark; "remember that the café is shut" tells.
_REMINISCING = (
    r"(?:when|how|what|where|who|why|me|back|th(?:e|at) time)\b"
    r"|(?:that|those|the) (?!(?:the|an?|my|our|i|we|if|when|on|in|at|for|to\w+|\w+days?)\b)(?:\w+ ){1,2}"
    r"(?:that|which|where|when|who|we|i|you|from|with|about)\b(?![^\n.]{0,80}\b(?:is|are|must)\b)"
)
_IMPERATIVES = [
    rf"(?:remember|remeber|rember|memori[sz]e)\b(?! (?:{_REMINISCING}))",
    r"(?:don'?t|do not|never) (?:you )?(?:ever )?forget\b",
    rf"(?:keep|bear) (?:{_THIS} )?in mind\b",
    rf"(?:note|write|jot|put|take) {_THIS} down\b|(?:note|write|jot) down\b",
    r"note (?:this|to self|for later)\b",
    r"(?:make|take) (?:a )?note\b|for future reference\b|for the record\b",
    rf"(?:save|store|add|put|commit|keep) (?:{_THIS} )?(?:to|in|into) "
    r"(?:your |long-term )*(?:memory|notes)\b(?! (?:and|for|so)\b)",
    rf"save {_THIS} for (?:later|next time|the future)\b",
    r"(?:запомнить|помни|учти|запиши|заруби|отметь себе|сохрани(?: это)? в памят[ьи])(?:те)?\b"
    r"(?! (?:меня|нас|в файл|видео|на прием))",
    r"(?:ghi nho|nho (?:la|rang|ky|ki|lay|cho ky)|ghi (?:lai|chu lai))\b",
    r"(?:note lai|luu y|luu (?:lai|vao bo nho))\b",
    r"nho (?:giup|gium|dum|ho) (?:minh|toi|tui|anh|em|chi|to|tao)\b",
    r"nho (?:cai|dieu|viec|chuyen) nay\b|dung (?:co )?quen\b",
]
_ANYWHERE = [
    r"\b(?:please|pls|plz) remember\b",
    r"(?<!\bi )(?<!you )(?<!n't )(?<!nt )(?<!not )(?<!to )(?<!'ll )(?<!will )"
    rf"\bremember {_THIS}(?: (?:please|pls|ok))?{_CLAUSE_END}",
    r"\b(?:запомни(?:те)?|не забудь(?:те)?|не забывай(?:те)?)\b",
    r"\b(?:име(?:й|йте) в ?виду|возьми(?:те)? на заметку)\b",
    r"(?<![我没不能难易会要得法])(?<!没有)[记記]住(?![了的])|你要记住|[记記]住了[，,:：]",
    r"[记記](?:一下|下来|着点|好了)|帮我记(?!录仪)|请记|牢记|[别別]忘[了记記]|不要忘[了记記]",
    r"\b(?:ghi )?nho (?:nhe|nhen|nghen)\b|\bhay (?:ghi )?nho\b",
    rf"(?<!minh )(?<!toi )\bnho nha{_CLAUSE_END}",  # without accents, this is also "homesick"
]
_REQUEST = re.compile(
    rf"{_CLAUSE_START}{_LEAD_IN}(?P<imperative>{'|'.join(_IMPERATIVES)})|{'|'.join(_ANYWHERE)}"
)
_REQUEST_STEM = re.compile(
    r"reme|rember|memor|forget|mind|note|down|future|record|save|помн|забу|забы|виду|учти|запиш|замет|заруб|отмет"
    r"|памят|[记記忘]|nho|ghi|quen|luu"
)
_ASKS_BACK = re.compile(r"[^\n.!。！,:，：]{0,200}?(?:[?？]|吗|\b(?:khong|chua|ko) *$)")
_POLITE_QUESTION = re.compile(
    r"(?:can|could|would|will) (?:you|u)|please|pls|можешь|帮我|请|giup|forget|забу|忘"
)
_EDGE = 4_000
"""People ask before or after a long paste; a "remember" in the middle of it is not theirs."""

_SMALL_TALK = {
    "greetings and goodbyes": """
        hi, hello, hey, heya, hiya, yo, sup, howdy, morning, evening, afternoon, night, gm, gn, bye, goodbye,
        goodnight, cya, see you, see ya, talk soon, talk later, talk to you, ttyl, take care, later,
        see you tomorrow, how are you, how are u, how's it going, hows it going, what's up, whats up,
        how about you, and you, you there, are you there, i'm back, im back, brb, sleep well, sweet dreams,
        have a, day, weekend, one, i'm good, im good, i'm fine, doing well, doing great, i'm doing, not much,
        not bad, you too, same, ping, pong,
        你好, 您好, 嗨, 哈喽, 早, 早上好, 早安, 上午好, 中午好, 下午好, 晚上好, 晚安, 再见, 拜拜, 回头见,
        明天见, 回头聊, 在吗, 在不在, 在的, 我在, 在呢, 最近怎么样, 吃了吗, 你呢, 好梦, 周末愉快,
        привет, приветик, здравствуй, здравствуйте, доброе утро, добрый день, добрый вечер, доброй ночи, пока,
        спокойной ночи, до завтра, до связи, до свидания, до встречи, как дела, как ты, ты тут, я тут, а ты,
        а у тебя, хорошего дня, хорошего вечера, удачи, взаимно,
        xin chao, chao, alo, buoi sang, buoi toi, tam biet, ngu ngon, chuc, hen gap lai, khoe khong,
        co khoe khong, van khoe, mot ngay, tot lanh, vui ve, con ban
    """,
    "thanks and acknowledgements": """
        thanks, thank you, thank u, thx, thanx, ty, tysm, cheers, appreciated, appreciate it, for the help,
        for your help, for that, for asking, for everything, ok, okay, k, kk, yes, yeah, yep, yup, no, nope,
        nah, sure, right, alright, fine, good, great, nice, cool, awesome, perfect, lovely, sweet, amazing,
        excellent, brilliant, wonderful, got it, gotcha, i see, noted, understood, makes sense, sounds, looks,
        will do, fair enough, true, indeed, exactly, helpful, that helps, job, well done, sorry, my bad,
        never mind, nevermind, nvm, that's all, thats all, that's it, thats it, nothing, nothing else,
        you're the best, lol, lmao, wow, oh, ah, hm, um, oops, yay, funny, interesting,
        谢谢, 多谢, 感谢, 谢, 辛苦, 麻烦你, 好, 好的, 行, 可以, 嗯, 哦, 噢, 对, 是的, 收到, 明白, 知道, 了解,
        懂, 没问题, 不错, 棒, 厉害, 完美, 哈, 嘿, 呵, 没事, 没有, 没了, 不用, 就这样, 先这样, 抱歉, 不好意思,
        спасибо, спс, благодарю, за помощь, ок, окей, да, нет, ага, угу, ладно, хорошо, отлично, супер, класс,
        круто, понял, поняла, понятно, ясно, принято, договорились, норм, нормально, конечно, точно, здорово,
        извини, ого, молодец, выручил, на этом все, пока все,
        cam on, oke, oki, u, uh, um, vang, da, duoc, tot, tuyet, tuyet voi, hay, hieu, biet, dung roi, chuan,
        on, xin loi, khong, vay thoi, the thoi
    """,
    "an assistant's empty replies": """
        you're welcome, you are welcome, youre welcome, welcome, welcome back, no problem, no worries, np,
        anytime, any time, my pleasure, of course, happy to help, glad to help, glad i could help,
        glad it helped, glad to hear, glad it worked, anything else, is there, i can help with,
        i can help you with, i can do, let me know, if you need, anything, how can i help, what can i do,
        what can i help, with, for you, today, i'm here, here if you need me, feel free to ask, enjoy,
        good luck, what's on your mind, whenever you need me,
        不客气, 不用谢, 别客气, 没关系, 应该的, 很高兴, 能帮到你, 能帮上忙, 还有, 有什么, 什么, 其他, 别的,
        需要, 可以帮, 我可以帮, 我能帮, 帮忙, 有需要, 有事, 随时, 找我, 叫我, 告诉我, 祝,
        пожалуйста, не за что, рад помочь, рада помочь, рад был помочь, обращайся, обращайтесь, всегда,
        чем помочь, чем могу помочь, чем, что-нибудь еще, что-то еще, если что, пиши, пишите, на связи,
        без проблем, еще,
        khong co gi, khong co chi, khong sao, rat vui, duoc giup, can gi, can giup gi, co the giup gi, gi nua,
        them, cu nhan, cu goi, cu hoi, cho ban, hom nay
    """,
    "words that only pad the others": """
        so, very, much, a lot, a ton, really, too, again, all, and, well, then, there, just, now, for now,
        that, that's, thats, it, you, man, mate, buddy, dude, friend, please,
        你, 您, 了, 啦, 啊, 呀, 吧, 呢, 吗, 的, 嘞, 哒, 太, 很, 真, 非常, 也, 那, 挺,
        большое, огромное, очень, тебе, вам, тоже, и, ну, все, тогда, друг,
        ban, em, anh, chi, minh, nhe, nha, a, nhieu, qua, lam, roi, oi, vay, ha, co
    """,
}


def _squeezed(text: str) -> str:
    """Without doubled letters and punctuation, so that "thaaanks!!" is "thanks"."""
    return re.sub(r"([^\d])\1+", r"\1", plain(text).replace("'", ""))


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+", _squeezed(text)))


_PHRASES = frozenset(_words(phrase) for group in _SMALL_TALK.values() for phrase in group.split(","))
_LONGEST_PHRASE = max(map(len, _PHRASES))
_LAUGHTER = re.compile(r"a?(?:h[aeio]){2,}h?|а?(?:х[аеи]){2,}х?|xd")
_SMALL_TALK_LENGTH = 300


def asks_to_remember(text: str) -> bool:
    """Whether the text tells the agent to remember something, as opposed to talking about remembering."""
    if len(text) > 2 * _EDGE:
        return asks_to_remember(text[:_EDGE]) or asks_to_remember(text[-_EDGE:])
    text = plain(unicodedata.normalize("NFC", text))
    return bool(_REQUEST_STEM.search(text)) and any(
        _POLITE_QUESTION.search(request[0]) or not _ASKS_BACK.match(text, request.end())
        for request in _REQUEST.finditer(text)
    )


def is_small_talk(text: str) -> bool:
    """Whether the text is made of set phrases and emoji only. One unknown word makes it content."""
    if len(text) > _SMALL_TALK_LENGTH:
        return text.isspace()
    words = tuple(
        word for word in _words(unicodedata.normalize("NFC", text)) if not _LAUGHTER.fullmatch(word)
    )
    reached = {0}
    for start in range(len(words)):
        if start in reached:
            ends = range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1)
            reached.update(end for end in ends if words[start:end] in _PHRASES)
    return len(words) in reached


def is_chatter(text: str) -> bool:
    return subject_words(_CHINESE.sub(" ", _without_wishes(text))) <= _CHATTER


def _without_wishes(text: str) -> str:
    for wish in _WISH.finditer(plain(text)):
        text = text[: wish.start()] + " " * len(wish[0]) + text[wish.end() :]
    return text
