"""Chinese, as data. `shape.py` says what each field holds."""

from memflush.language.shape import Dates, Language, Prompts, Requests, Secrets, Wording
from memflush.text import CJK

CHINESE = Language(
    code="zh",
    own_letter="[\u4e00-\u9fff]",
    alphabet="\u4e00-\u9fff",
    is_spaced=False,
    glued_function_words="为什么|什么|怎么|哪个|哪些|哪里|多少|我们|你们|他们|[的了是吗呢吧啊我你他她谁哪]",
    glued_joints="提供|使用|负责|位于|属于|部署|运行|保存|依赖|已经|[在由和与把被给从到都也就要有]",
    numbers="零 一 二|两 三 四 五 六 七 八 九 十",
    negations="不 没 别 无 勿 未 禁",
    conditions="如 若",
    filler="的 了",
    empty_words="的 了 是 用 户 在",
    small_talk="""
        你好, 您好, 嗨, 哈喽, 早, 早上好, 早安, 上午好, 中午好, 下午好, 晚上好, 晚安, 再见, 拜拜, 回头见,
        明天见, 回头聊, 在吗, 在不在, 在的, 我在, 在呢, 最近怎么样, 吃了吗, 你呢, 好梦, 周末愉快,
        谢谢, 多谢, 感谢, 谢, 辛苦, 麻烦你, 好, 好的, 行, 可以, 嗯, 哦, 噢, 对, 是的, 收到, 明白, 知道, 了解,
        懂, 没问题, 不错, 棒, 厉害, 完美, 哈, 嘿, 呵, 没事, 没有, 没了, 不用, 就这样, 先这样, 抱歉, 不好意思,
        不客气, 不用谢, 别客气, 没关系, 应该的, 很高兴, 能帮到你, 能帮上忙, 还有, 有什么, 什么, 其他, 别的,
        需要, 可以帮, 我可以帮, 我能帮, 帮忙, 有需要, 有事, 随时, 找我, 叫我, 告诉我, 祝,
        你, 您, 了, 啦, 啊, 呀, 吧, 呢, 吗, 的, 嘞, 哒, 太, 很, 真, 非常, 也, 那, 挺
    """,
    glued_chatter="继续|没问题|没错|不错|可以|同意|明白|知道|谢谢|辛苦|厉害|有意思|有趣|恭喜|稍等|等一下|等等"
    "|就这样|这样|这么办|非常|真是|开始|主意|[好行对嗯哦哈哇呀啦嘛太真很挺棒干得做就那这先再请]",
    wishes="(?:祝[你您]?)?(?:(?:周|星期)[一二三四五六日天末]|新年|春节|中秋|国庆|圣诞|生日|节日|假期)节?"
    "(?:快乐|愉快)",
    dates=Dates(
        weekdays=", ".join(f"(?:周|星期){day}" for day in [*"一二三四五六", "[日天]"]),
        counts="一, [二两], 三, 四, 五, 六, 七, 八, 九, 十, 十一, 十二",
        spans={
            "day": ("天", "今[天晚日]", "昨[天晚日]", "前天"),
            "week": ("个?(?:周|星期)", "[这本]个?(?:周|星期)|今週", "上个?(?:周|星期)|先週"),
            "month": ("个月", "[这本]个?月|今月", "上个?月|先月"),
            "year": ("年", "今年", "去年"),
        },
        numbered_date="(?:<year> ?年 ?)?<month> ?月(?: ?<day> ?[日号])?",
        numbered_year="<year> ?年",
        before_weekday="(?=[周星])",
        before_last_weeks_day="上个?",
        latest="(?:最近|过去) ?",
        ago="以?前",
        days=r"(?:\d{4}年)?\d\d?月\d\d?[日号]|[今明后昨]天|[下本这上]?周[一二三四五六日]",
    ),
    requests=Requests(
        stems="[记記忘]",
        anywhere="(?<![我没不能难易会要得法])(?<!没有)[记記]住(?![了的])|你要记住|[记記]住了[，,:：]"
        "|[记記](?:一下|下来|着点|好了)|帮我记(?!录仪)|请记|牢记|[别別]忘[了记記]|不要忘[了记記]",
        question_ends="吗",
        polite="帮我|请|忘",
    ),
    prompts=Prompts(
        past="记得|記得|上次|上回|之前|以前|当初|当时|昨天|前几天|上周|上个月|老样子"
        "|(?:说|聊|提|讨论|商量|决定)过",
        pointing_back="[它他她那呢]|这个",
        question_words="什么|哪|谁|多少",
    ),
    secrets=Secrets(
        cues="码 碼 口令 钥 令牌",
        glued_password="密[码碼]|口令",
        pin="pin ?码",
        glued_key="[密秘私]钥|令牌",
        glued_links=f"[{CJK}]{{0,8}}?[是为為成]",
        prepositions=".*[在从用]",
        topics="(?:长度|管理|文件|策略|规则).*",
    ),
    wording=Wording(
        sections="决定|约束|待解决的问题|偏好|纠正|事实|结果",
        why="原因：",
        owner="负责人：",
        until="截至：",
        replaces="取代：",
        by="来自：",
        full_stop="。",
    ),
)
