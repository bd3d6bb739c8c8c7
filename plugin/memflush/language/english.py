"""English, as data. `shape.py` says what each field holds."""

from memflush.language.shape import (
    Dates,
    Language,
    Prompts,
    Requests,
    RuleCues,
    Secrets,
    Stances,
    Values,
    Wording,
)

_THIS = "(?:this|that|it|these|those)"
# "remember that café we found" asks, with or without a question mark; "remember that the café is shut" tells.
_REMINISCING = (
    r"(?:it|they|he|she|there|you)(?:'s|'re| is| are| was| were)\b|"  # in passing, of something in hand
    r"(?:when|how|what|where|who|why|me|back|th(?:e|at) time)\b"
    r"|(?:that|those|the) (?!(?:the|an?|my|our|i|we|if|when|on|in|at|for|to\w+|\w+days?)\b)(?:\w+ ){1,2}"
    r"(?:that|which|where|when|who|we|i|you|from|with|about)\b(?![^\n.]{0,80}\b(?:is|are|must)\b)"
)

ENGLISH = Language(
    code="en",
    commonest="the|and|of|to|is|are|for|with|that|this|it|you|we|my|not|be|have|has|at|from|on|must",
    neighbours="""
        le la les est et une des du avec pour doit je el los las es que con para por una del debe der die das
        und ist nicht mit ein eine muss ich il che di della sono deve não uma com het een niet van
    """,
    alphabet="a-z",
    stemmer="english",
    function_words="""
        a about after again all also am an and any are as at be because been before being both but by can
        could d did didn do does doesn doing don done during each for from had has have having he her here
        hers him his how i if in into is isn it its just ll m many me might more most much my of on or other
        our ours re s she should so some such t than that the their them then there these they this those to
        too us ve very was wasn we were what when where whether which while who whom whose why will with would
        you your yours
    """,
    irregular="""
        become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
        child:children choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten
        fall:fell,fallen feel:felt find:found fly:flew,flown forget:forgot,forgotten freeze:froze,frozen
        get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hear:heard hide:hid,hidden hold:held
        keep:kept know:knew,known lose:lost make:made man:men mean:meant meet:met pay:paid person:people
        ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent sing:sang,sung sleep:slept
        speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam take:took,taken teach:taught
        tell:told think:thought throw:threw,thrown understand:understood wear:wore,worn win:won woman:women
        write:wrote,written
    """,
    joints="""
        accepts belongs binds calls charges comes connects contains costs depends drives exposes expires feeds
        gets gives goes handles holds hosts includes keeps knows leads likes listens lives looks loves
        maintains makes manages means needs owns pays plays prefers provides reads relies requires runs says
        sells sends serves sits speaks stands starts stays stores supports takes talks teaches uses wants
        works writes built bought chose chosen done gave given held kept led made paid ran sent set sold taken
        took went written buy keep live need prefer take use want above across against along always around
        behind below beside between cannot every inside near never next no not now off only onto out outside
        over per since still through under until up via within without
    """,
    joint_forms="[a-z]{2,}[^e]ed",
    articles="the a an our my",
    times="""
        monday tuesday wednesday thursday friday saturday sunday january february march april may june july
        august september october november december minute hour day week month year morning evening today
        tomorrow hourly daily weekly monthly yearly
    """,
    negations="no not never none nothing without cannot dont doesnt didnt wont cant isnt arent wasnt "
    "shouldnt mustnt hasnt havent hadnt werent couldnt wouldnt aint nobody avoid stop except",
    conditions="if unless maybe rejected",
    filler="a an the we well our please that",
    empty_words="""
        the and for with that this from are was were will has have had not but all any its their they you your
        should must use uses used user users assistant want wants prefer prefers decided decision always never
        said says told whether
    """,
    small_talk="""
        hi, hello, hey, heya, hiya, yo, sup, howdy, morning, evening, afternoon, night, gm, gn, bye, goodbye,
        goodnight, cya, see you, see ya, talk soon, talk later, talk to you, ttyl, take care, later,
        see you tomorrow, how are you, how are u, how's it going, hows it going, what's up, whats up,
        how about you, and you, you there, are you there, i'm back, im back, brb, sleep well, sweet dreams,
        have a, day, weekend, one, i'm good, im good, i'm fine, doing well, doing great, i'm doing, not much,
        not bad, you too, same, ping, pong,
        thanks, thank you, thank u, thx, thanx, ty, tysm, cheers, appreciated, appreciate it, for the help,
        for your help, for that, for asking, for everything, ok, okay, k, kk, yes, yeah, yep, yup, no, nope,
        nah, sure, right, alright, fine, good, great, nice, cool, awesome, perfect, lovely, sweet, amazing,
        excellent, brilliant, wonderful, got it, gotcha, i see, noted, understood, makes sense, sounds, looks,
        will do, fair enough, true, indeed, exactly, helpful, that helps, job, well done, sorry, my bad,
        never mind, nevermind, nvm, that's all, thats all, that's it, thats it, nothing, nothing else,
        you're the best, lol, lmao, wow, oh, ah, hm, um, oops, yay, funny, interesting,
        you're welcome, you are welcome, youre welcome, welcome, welcome back, no problem, no worries, np,
        anytime, any time, my pleasure, of course, happy to help, glad to help, glad i could help,
        glad it helped, glad to hear, glad it worked, anything else, is there, i can help with,
        i can help you with, i can do, let me know, if you need, anything, how can i help, what can i do,
        what can i help, with, for you, today, i'm here, here if you need me, feel free to ask, enjoy,
        good luck, what's on your mind, whenever you need me,
        so, very, much, a lot, a ton, really, too, again, all, and, well, then, there, just, now, for now,
        that, that's, thats, it, you, man, mate, buddy, dude, friend, please
    """,
    chatter="""
        absolutely actually afternoon agree ah ahead alright amazing anyway appreciate aw awesome aww bad
        beautiful best better bit brilliant bye carry cheers clear come congrats congratulations continue cool
        correct crazy cute damn day definitely enjoy enough evening everything exactly excellent fair
        fantastic feel fine fun funny get glad go god good got great guess ha haha hahaha hang happy hear hehe
        hello help helpful hey hi hilarious hm hmm hold hope idea indeed interesting job keep know later let
        like lol long look lot love lovely luck make man maybe mind minute moment morning need next nice night
        no nope not nothing now oh ok okay omg one out perfect plan please pretty problem proceed quite really
        right rock sad say sec second see sense seriously something soon sorry sound stop stuff super sure
        sweet take talk thank thing think time today tomorrow totally true try ugh understand up wait way week
        weekend well whoa wonderful work worry wow yay yeah yep yes yet
    """,
    wishes="(?:happy|merry|have an? (?:good|great|nice|lovely|wonderful)|enjoy (?:your|the)) "
    "(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|holidays?|birthday|new year|christmas|xmas|easter"
    "|thanksgiving|halloween|hanukkah|diwali|eid)",
    laughter="a?(?:h[aeio]){2,}h?|xd",
    dates=Dates(
        months="jan(?:uary)?, feb(?:ruary)?, mar(?:ch)?, apr(?:il)?, may, jun(?:e)?, jul(?:y)?, aug(?:ust)?, "
        "sep(?:tember|t)?, oct(?:ober)?, nov(?:ember)?, dec(?:ember)?",
        weekdays="monday, tuesday, wednesday, thursday, friday, saturday, sunday",
        counts="a|one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve",
        spans={
            "day": ("days?", "today|tonight|this morning", "yesterday|last night", "day before yesterday"),
            "week": ("weeks?", "this week", "last week"),
            "month": ("months?", "this month", "last month"),
            "year": ("years?", "this year", "last year"),
        },
        ordinal="st|nd|rd|th",
        of="of",
        before_month="in|of|during|since|from|last|this|early|late|mid",
        before_year="in|of|during|since|spring|summer|autumn|fall|winter",
        before_weekday="(?:last|on) ",
        latest="(?:last|past) ",
        ago="ago",
        days=r"\b<month>[a-z]*\.? \d\d?(?:st|nd|rd|th)?\b(?:,? \d{4})?"
        r"|\b\d\d?(?:st|nd|rd|th)?(?: of)? <month>[a-z]*\.?(?:,? \d{4})?"
        r"|\b(?:today|tonight|tomorrow|tmrw|yesterday|(?:(?:next|this|last) )?<weekday>"
        r"|(?:next|this|last) (?:week|month))\b",
    ),
    values=Values(
        numerals="""
            0=zero 1=one 2=two 3=three 4=four 5=five 6=six 7=seven 8=eight 9=nine 10=ten 11=eleven 12=twelve
            13=thirteen 14=fourteen 15=fifteen 16=sixteen 17=seventeen 18=eighteen 19=nineteen 20=twenty
            30=thirty 40=forty 50=fifty 60=sixty 70=seventy 80=eighty 90=ninety 0.5=half
        """,
        scales="12=dozen 100=hundred 1e3=k|thousand|grand 1e6=m|mm|mil|mln|million 1e9=b|bn|billion",
        hints="""
            1=first|once|single 2=second|both|twice|double|pair|couple|fortnight 3=third|triple 4=fourth
            5=fifth|fiver 6=sixth 7=seventh 8=eighth 9=ninth 10=tenth|tenner 12=noon|midday|midnight
            14=fortnight 15=quarter 25=quarter 30=half 50=half
        """,
        ambiguous=r"(?:one|half|m|mm|b|grand)\b",
        durations=r"min|mins|minutes?, hrs?|hours?|hourly, days?|daily|nights?|nightly, weeks?|weekly|wk, "
        r"months?|monthly|mo, years?|yearly|annual\w*|yr",
        hour_marks=r"(?:am|pm|a\.m|p\.m|o'?clock|h)\b",
        days_ahead="tomorrow|tmrw?|tmr|tomoz?|2moro, day after (?:tomorrow|tmrw)",
        spans_ahead={"week": "next week|week after", "month": "next month"},
        weekend="weekend",
        month_end="end of(?: the| this| next)?|month[- ]end|eom",
        short_weekdays="mon|mondays, tues?|tuesdays, weds?|wednesdays, thurs?|thursdays, fri|fridays, "
        "sat|saturdays, sun|sundays",
        day_of_month="<day>(?:st|nd|rd|th)",
        next="next|after|following|week",
        last="last",
        kin="mums?|moms?|mother, dads?|father, wife, husband|hubby, sister|sis, brother|bro, son, daughter, "
        "nan|gran|granny|grandma|grandmother",
    ),
    stances=Stances(
        clause_openers="and|but|so|because|cos|coz|while|whereas|since|though|although",
        no_denials=r"^(?:no,? )+(?=(?:i|we|you|it'?s?|that|the|just|use|keep|let'?s|make)\b)|no objections?"
        r"|(?:don'?t|do not|never) (?:let me )?forget|not (?:only|just|bad)|never ?mind|why not"
        r"|no (?:worries|problem|rush|idea|wait)|can'?t wait|or not|don'?t (?:mind|worry)|if not|no\.",
        soft_denials=r"avoid\w*|stop\w*|except\w*|exclu\w+|skip\w*|omit\w*|drop\w*|ditch\w*|scrap\w*"
        r"|cancel\w*|declin\w+|refus\w+|reject\w*|rule[sd]? out|against|ban|banned|forbid\w*|prohibit\w*"
        r"|block\w*|nope|nah|dis[a-z]{4,}|un[a-z]{4,}|non-?\w+|\w+less|less|free|off|out|away|closed?|shut"
        r"|hat[ei]\w*|allerg\w+|intoleran\w+|lack\w*|miss\w+|fail\w*|broken?|down|remov\w+|delet\w+|quit\w*"
        r"|gave up|instead|rather|replac\w+|switch\w*|mov\w+|over|only|solely|at (?:most|least)|max\w*|min"
        r"|minimum|tops|limit\w*|cap|capped|up to|within|under|below|above|by|before|after|until|till|first"
        r"|earliest|latest|wait\w*|await\w*|pending|yet|still|open|whether|optional|keep|kept|stay\w*"
        r"|remain\w*|leave|left|zero|requir\w+|hardly|rarely|postpon\w+|defer\w*|paus\w+|hold|too|neither"
        r"|nor|private|confidential|secret",
        auxiliaries="""
            ever even really any anything anyone anywhere anymore again longer yet going gonna want wanna need
            able get got btw tho though please pls ok lol anyway actually now ur u im
        """,
        suppositions=r"if(?! (?:you|u) (?:can|could|would|want|like|need|don'?t mind)\b| (?:possible|needed"
        r"|so|not)\b)|(?:\bwould|'d)(?= (?!like|prefer|rather|appreciate|say)[^.!?]*\bif\b)|what if|imagine"
        r"|suppose|hypothetically|in theory|i wish|some ?day|one day(?= (?:i|we)\b)|maybe|might|perhaps"
        r"|whether|toying with|thinking (?:about|of)|considering|tempted to",
        hedges=r"if|when\w*|unless|once|should|case|provided|would|could|may|might|maybe|perhaps|possibl\w+"
        r"|likely|probabl\w+|consider\w*|think\w*|hop\w+|wish\w*|dream\w*|idea|hypothetical\w*|tentative\w*"
        r"|some ?day|eventual\w*|depend\w*|about|around|roughly|approx\w*|suggest\w*|propos\w+|recommend\w*"
        r"|offer\w*|advis\w+|option\w*",
        offers=r"suggest\w*|recommend\w*|propos\w+|advi[sc]e|could|might|should|shall|would|i'd|you'd|let's"
        r"|how about|what about|why not|want me to|you can|i can|we can|consider|maybe|perhaps|i think"
        r"|in my (?:view|opinion)|personally|best|better|worth|option|try",
        acceptances=r"no objections?|ok|okay|okey|k|kk|yes|ye|ya|yeah|yea|yep|yup|sure|fine|alright|agreed?"
        r"|deal|approved?|perfect|great|good|cool|nice|love (?:it|that)|go|go ahead|proceed|do (?:it|that"
        r"|so)|please do|let'?s|works|makes sense|sounds|lgtm|sgtm|wfm|why not|exactly|absolutely|definitely"
        r"|sold|ship it|book it|(?:first|second|third|last|that) (?:one|option)|the (?:former|latter)"
        r"|option \w",
        refusals="no(?! (?:worries|problem|rush|objection))|nah|nope|naw|pass|skip|rather not|forget (?:it"
        "|that)|leave it|scrap|drop|hold off|later|too",
        limits=r"not? (?:\w+ )?(?:exceed\w*|(?:more|less|later|longer) than)",
        deferrals=r"think(?:ing)? (?:about|on|it over)|sleep on|read up|look into|check (?:with|first)|ask"
        r"|maybe|perhaps|undecided|unsure|dunno|idk|we'?ll see|on the fence|park (?:it|that)|another time",
        corrections="actually|scratch that|sorry|wait|oops|correction|i meant?|make (?:it|that|the)"
        "|change[ds]?|instead|my bad|typo|on second thought|bump|update",
        changes="moved?|switched|migrated|replaced|dropped|stopped|quit|changed|instead|now|anymore"
        "|no (?:longer|more)|these days",
        returns=r"back to|(?:go|going|went|switch\w*|chang\w+|mov\w+) back|revert\w*|after all",
        asides="anyway|anyways|btw|by the way|oh and|unrelated|separately|on another note|moving on|ok so",
        epitaphs="(?:(?:this is|it's|now) )?(?:(?:no longer|not)(?: true| valid| applies| needed| relevant)"
        "(?: any ?more)?|not any ?more|obsolete|outdated|out of date|wrong|cancell?ed|dropped|done)",
    ),
    requests=Requests(
        stems="reme|rember|memor|forget|mind|note|down|future|record|save",
        lead_ins="please|pls|plz|and|also|but|so|oh|ok|okay|hey|btw|just|now|always|then|actually|yeah|yes"
        "|fyi|(?:can|could|would|will) (?:you|u)|i (?:want|need|'d like) you to"
        "|you (?:should|must|need to)|make sure (?:to|you)",
        imperatives=rf"(?:remember|remeber|rember|memori[sz]e)\b(?!,? (?:{_REMINISCING}))"
        r"|(?:don'?t|do not|never) (?:you )?(?:ever )?forget\b"
        rf"|(?:keep|bear) (?:{_THIS} )?in mind\b"
        rf"|(?:note|write|jot|put|take) {_THIS} down\b|(?:note|write|jot) down\b"
        r"|note (?:this|to self|for later)\b"
        r"|(?:make|take) (?:a )?note\b|for future reference\b|for the record\b"
        rf"|(?:save|store|add|put|commit|keep) (?:{_THIS} )?(?:to|in|into) "
        r"(?:your |long-term )*(?:memory|notes)\b(?! (?:and|for|so)\b)"
        rf"|save {_THIS} for (?:later|next time|the future)\b",
        anywhere=r"\b(?:please|pls|plz) remember\b"
        r"|(?<!\bi )(?<!you )(?<!n't )(?<!nt )(?<!not )(?<!to )(?<!'ll )(?<!will )"
        rf"\bremember {_THIS}(?: (?:please|pls|ok))?<end>",
        polite="(?:can|could|would|will) (?:you|u)|please|pls|forget",
    ),
    prompts=Prompts(
        past="remember|recall|remind me|last (?:time|week|month|year|night)|the other day|yesterday|ago"
        "|earlier|previously|back (?:then|when)|as usual|the usual|like before|same as before"
        "|where were we|le(?:ft|ave) off|(?:did|didn't|have|had) (?:we|i)"
        "|did you (?:say|tell|suggest|mention)|(?:we|i|you)(?:'ve| have| had| already)* "
        "(?:said|told|agreed|decided|discussed|talked|mentioned|chose|picked)",
        pointing_back="(?:what|how) about|it|its|that|this|them|those|there|he|she",
        conjunctions="and|but|so",
        question_openers="why|when|where|who|which|what(?! an? )|how (?:much|many|long|come)",
        due="due(?! to (?!be)| diligence)|deadlines?",
        late="overdue|past due|am i (?:late|behind) (?:on|with)|missed deadlines?",
        backlog="my (?:agenda|plate|to-?do list|to-?dos|tasks)|still (?:open|to do)"
        "|(?:open|pending|outstanding) (?:tasks|questions|loops|items)",
        agenda="agenda|schedule[ds]?|calendar|plans?|planned|tasks?|to-?dos?|to do|coming up|lined up"
        "|needs? (?:to|doing)|my plate|what(?:'s| is|s) (?:on|up|happening)"
        "|(?:have|got) on|anything (?:on|for)",
        chronicle="did|decided|agreed|discussed|talked|said|happened|settled|chose|decisions?|recap",
        padding="decid\\w+|agree|discuss|talk|say|settle|choose|happen|made|show|list|tell|remind|give|need|got|get"
        "|done|left|still|anything|things?|stuff|whats|next|last|past|coming|morning|afternoon|evening|please"
        "|hey|hi|ok|okay|again|exactly|soon|end|moment|currently"
        "|finish|work(?:ing)? on|supposed|promised?|owe|appointments?|meetings?",
        next_one="next",
        last_one="last|past|(?:was|were) due(?: on)?",
        ends={"week": "end of (?:the |this )?week|eow", "month": "end of (?:the |this )?month|eom"},
        up_to=r"\b(?:by|before|until|till|between now and) (?:the |next |this |end |of )*<when>",
        after=r"\bafter (?:the |next |this )*<when>",
        since=r"\bsince (?:the |last )*<when>",
        between=r"\bbetween (?:the |next |last )*<when> and|<when> (?:to|through|until) (?:the )?<when>",
    ),
    rules=RuleCues(
        every_reply=r"answers?|repl(?:y|ies)|respon(?:d|ses?)|(?:speak|talk|write) (?:to|with) me"
        "|call me|address me|in (?:english|german|french|spanish|russian|chinese|vietnamese)|tone|formal"
        r"|concise|emojis?|markdown|bullets?|preambles?|jargon|metric|apolog\w+",
        danger=r"allerg\w+|intoleran\w+|medic\w+|diabet\w+|pregnan\w+|asthma|gluten|doctor|pay\w*|money|budget"
        r"|spend\w*|dollars?|euros?|bank|refunds?|secrets?|passwords?|credentials?|confidential|private"
        r"|customer data|delet\w+|eras\w+|overwrit\w+|force.push\w*|production|send\w*|publish\w*|approval",
        one_task="(?:just|only) this (?:once|time)|this time only|(?:just|only) for (?:today|tonight)"
        "|today only|for this (?:one|task|reply|answer|message|email|draft|commit|session|conversation)",
        lasting="never|always|not even|from now on|in (?:the )?future",
    ),
    secrets=Secrets(
        cues="pass pw pin code key token secret phrase combination",
        passphrase="pass ?phrase|(?:seed|recovery) phrase",
        password=r"password|passwd|passcode|pwd?|pass(?= (?:wifi|is)\b)",
        pin="pin(?: ?code)?|(?:door|gate|alarm|lock|safe|garage|access|security) (?:code|combination)",
        named_key="(?:api|access|secret|license)[ -]?key|token|secret",
        key="key|pass",
        spoken=" key| code|pin|phrase",
        links="is|was|to|are|be",
        glued_links=r"['’]s\b",
        asides="now just still actually probably",
        afterwords="btw|now|and",
        links_back="is|as",
        determiners="the|my|our|your|a",
        prepositions="in|on|at|for|of|from|with|via|by|under|into|commit|port|version",
        topics=r"manager|reset|policy|field|length|hash|file|prompt|page|form|rules?|hint|link|auth\w*|count"
        "|limit|usage|id|name",
        ordinary="[a-z]{1,4}"
        "|[a-z]+(?:ed|ing|ly|ble|ful|less|ive|ous|tion|sion|ment|ary|ory|where|thing|n['’]t)"
        "|wrong|right|correct|incorrect|valid|invalid|empty|blank|optional|strong|stronger|short|shorter"
        "|longer|secure|insecure|private|public|different|unknown|known|simple|complex|random|unique|default"
        "|there|ready|given|shown|hidden|taken|written|stolen|broken|forgotten|reset|still|again|later|today"
        "|tomorrow|above|below|yours|theirs|better|enough|other|login|continue|proceed|change|update|rotate"
        "|unlock|connect|access|present|absent|plaintext|important|current|string|boolean|number|bytes|object"
        "|input|value|varchar|prompt|bitwarden|keepass(?:xc)?|lastpass|keychain|vault|vaultwarden|dashlane"
        "|(?:[a-z]+-)?sensitive|[a-z]+-[a-z]+ed|[a-z_]*(?:password|passwd|secret|token|key)",
        sentence_words="the|not|too|and|for|with|stored|saved|kept",
        login="(?:log ?in|sign in|creds|credentials)(?: (?:with|as|is|are)|:)",
    ),
    wording=Wording(
        sections="Decisions|Constraints|Open questions|Preferences|Corrections|Facts|Outcomes|Tasks",
        why="Why: ",
        owner="Owner: ",
        until="Until: ",
        due="Due: ",
        answer="Answer: ",
        changes="What changed",
        replaces="Replaces: ",
        by="From: ",
        project="Project: ",
    ),
)
