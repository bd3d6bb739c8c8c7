"""Word lists for English, Russian, Vietnamese and Chinese."""

_FUNCTION_WORDS = """
    a about after again all also am an and any are as at be because been before being both but by can could
    d did didn do does doesn doing don done during each for from had has have having he her here hers him his
    how i if in into is isn it its just ll m many me might more most much my of on or other our ours re s she
    should so some such t than that the their them then there these they this those to too us ve very was
    wasn we were what when where whether which while who whom whose why will with would you your yours

    а без бы был была были было быть в вам вас во вот все вы где да для до его ее если есть еще же за зачем
    и из или им их к как какая какие каким каких какого какое какой каком какую ко когда кого кто куда ли мне
    мой моя мы на нам нас наш наша наши о об он она они оно от по почему при про с сколько со так там то ты у
    уже чего чем что чтобы эта эти это этот я

    à ai ạ bao bị các cái cho chúng có của đã đang đâu để đó được gì khi là mà mình một nào này nhé nhiêu
    những ở mấy tụi sao sẽ ta thì tôi trong và vào vậy về với
    cua duoc gi khi nao nhieu nhung trong voi
"""

FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
"""They say nothing of a query's subject. They are indexed, for queries that hold nothing else."""

CHINESE_FUNCTION_WORDS = "为什么|什么|怎么|哪个|哪些|哪里|多少|我们|你们|他们|[的了是吗呢吧啊我你他她谁哪]"
"""The same, as a pattern."""

_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten
    fall:fell,fallen feel:felt find:found fly:flew,flown forget:forgot,forgotten freeze:froze,frozen
    get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hear:heard hide:hid,hidden hold:held
    keep:kept know:knew,known lose:lost make:made man:men mean:meant meet:met pay:paid person:people
    ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent sing:sang,sung sleep:slept
    speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam take:took,taken teach:taught
    tell:told think:thought throw:threw,thrown understand:understood wear:wore,worn win:won woman:women
    write:wrote,written
"""

BASE_FORMS = {
    form: base
    for base, _, forms in (entry.partition(":") for entry in _IRREGULAR.split())
    for form in forms.split(",")
}
"""What a stemmer cannot know. "What did she buy?" is answered with "bought"."""
