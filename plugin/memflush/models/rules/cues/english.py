"""English cues, in the notation that `cue.py` describes."""

from memflush.models.rules.cues.cue import Cue

CUES = {
    Cue.DECISION: """
        decided, decision, (i|we) (chose|choose|picked|agreed|opted), (i've|we've) (chosen|picked),
        settled on, (go|going|went|goin) with, (stick|sticking|staying) (with|to), (i'll|we'll|let's) go for,
        let's (use|keep|do|make it|stay|take|drop|skip|call it|move|switch|put|launch|ship|book),
        (we'll|we will|i'll|i will|we're gonna|we're going to) (use|keep|take|do|stay|drop|skip|launch|ship),
        (switching|switched|moving|switch) (over |back |)to, it is$, it's (final|settled),
        that's (final|settled), final answer, lock (it|that) in, locked in, the plan is, made up my mind,
        ^use … (for|instead|not), ^(we're |i'm |)(using|keeping|taking|dropping|skipping)
    """,
    Cue.RULE: """
        must, mustn't, (has|have|needs) to (be|stay|run|work|fit|arrive), not allowed, forbidden, banned,
        (doesn't|don't|won't|does not) (allow|permit|support|accept), no (more|later|earlier|less) than,
        at most, max, maximum, minimum, tops, budget, deadline, hard (limit|stop|cap|rule|no),
        (limit|cap) (is|of), capped, allerg*, intoleran*,
        (can't|cannot|can not) (eat|have|do|go|use|make|afford|drive|be|exceed|spend|take), can only,
        only (have|has|works|on|free|available), off limits, non-negotiable, under no circumstances,
        (keep|stay) … (under|below|within), required, requires, (is|are) due,
        no … (before|after|until|allowed), nothing (before|after|over|above),
        (don't|do not) … (until|without|unless), not available, unavailable,
        (won't|will never|can't) (ever |)(work|fit), no way to, at least #*, or (less|more)$,
        (can't|cannot) be *ed, not an option, no … (over|above|under|bigger|taller|longer),
        (won't|not) go (below|above|over|under),
        ^never (deploy|push|merge|commit|share|restart|run|schedule|store)
    """,
    Cue.OPEN_QUESTION: """
        (not|n't) (yet |)decided, (haven't|hasn't|have not) (yet |)(decided|figured|picked|chosen),
        (haven't|hasn't|have not) (heard|confirmed|worked out|settled|said), undecided, tbd, tbc,
        open question, still open, up in the air,
        (not sure|unsure|unclear|don't know|dunno|no idea|idk) (yet |)(if|whether|who|which|when|about),
        don't know yet, not sure yet, no idea yet,
        still (not sure|unsure|don't know|unclear|deciding|torn|no idea|no word|unknown),
        (need|needs|have|got|still) to (find out|figure out|decide|work out|ask|confirm),
        (need|needs|have|got|still) to check (if|whether|with),
        gotta (ask|check|find out|decide), waiting to hear, (i'm|we're) waiting (on|for) … to, still waiting,
        waiting (on|for) … (answer|reply|quote|results|approval), no word (yet|from|on),
        (nobody|no one) knows, depends (on|if|whether), unknown, torn between, can't decide, on the fence,
        (decide|figure … out|come back to) … later, leave … open, park (it|that|this),
        to be (decided|confirmed), no clue (if|whether|who|which|when|yet)
    """,
    Cue.PREFERENCE: """
        prefer*, (i'd|i would|we'd) rather, (i|we) (really |just |also |)(hate|dislike|like|love|enjoy),
        (i|we) (really |just |)(don't|do not) (like|want|eat|drink|do|use), can't stand, not a (big |)fan,
        favo(u|)rite, call me, i go by, i like it when, ^no (more |)(emoji*|bullet*|markdown),
        keep (your |the |)(answers|replies|messages|responses), vegetarian, vegan
    """,
    Cue.STANDING: """
        always, never, ever again, from now on, from here on, going forward, in (the |)future, by default,
        as a rule, whenever, every (time|day|week|month|morning|evening|night|other|#),
        each (time|day|week|month), every *day, usually, normally,
        (mon|tues|wednes|thurs|fri|satur|sun|week)days, weekends, mornings, evenings, daily, nightly, weekly,
        monthly, next time, (don't|do not) ever, anymore, when you (write|send|give|reply)
    """,
    Cue.CORRECTION: """
        correction, i meant, i misspoke, my (mistake|bad), i was wrong, (that's|that is|you're) wrong,
        you got … wrong, (got|had) … (wrong|mixed up), typo, scratch that, ^actually … (is|it's|not|make),
        ^wait no, ^no (it's|it is|i said|she's|he's|that's), (it's|it is|is|are) … not (#|the|on|at|in|a),
        ^not #*, # not #*, (moved|changed|pushed|rescheduled|bumped) (back |up |)to, (is|it's|are) actually,
        i (already |)told you, no longer, is spel(led|t), change of plan*, ^update:,
        (read|said|typed|wrote|gave) … wrong, #* not *
    """,
    Cue.REBUKE: """
        ^(stop|quit) *ing,
        ^(don't|do not|never) (ever |just |you |)(send|touch|add|change|use|call|make|put|say|write|delete),
        ^(don't|do not) (book|buy|post|guess|invent|assume|round|email|message|reply|give|suggest),
        (ask|check with|tell|show) me (first|before), ^(ask|check|confirm) (first|before),
        without (asking|checking|telling), i (didn't|never) (ask|say|said|tell), who told you, you keep *ing,
        ^(enough|no more) *
    """,
    Cue.OUTCOME: """
        booked, paid, signed, ordered, bought, submitted, confirmed, approved, cancel(l|)ed, renewed,
        accepted, shipped, deployed, released, merged, migrated, installed, fixed, solved, resolved, sold,
        hired, passed, arrived, (it|that|which) worked, (works|working) (now|again), turn(s|ed) out,
        the (cause|problem|culprit|fix) was, (is|are) (done|live|sorted|finished), went (through|live),
        did the trick, said yes, got the (job|offer|refund)
    """,
    Cue.MODAL: """
        can't, cannot, won't, need, needs, (have|has|got) to, should, shouldn't, only, don't, doesn't, not,
        no, until, at least, under, avoid
    """,
    Cue.PLAN: """
        (i'll|we'll|he'll|she'll|they'll), will, gonna, going to, let's, (i|we) want, (i'm|we're) *ing
    """,
    Cue.DUTY: """
        handles, in charge, responsible, owns, covers, pays, approves, signs off, looks after, takes care of,
        deals with, manages, point of contact
    """,
    Cue.STATE: """
        is, are, i'm, we're, he's, she's, has, (i|we) (have|live|work|use|run|own|take|keep),
        (i've|we've) got, lives, works, uses, runs, takes, starts, ends, costs, opens, closes, expires, goes,
        sits, called, named
    """,
    Cue.PERSONAL: """
        my, our, we, we're, we've, i, i'm, i've, his, her, wife, husband, mum, mom, dad, son, daughter, boss
    """,
    Cue.PROFILE: """
        allerg*, vegetarian, vegan, diabet*, asthma*, pregnant, medication, birthday, anniversary, name is,
        call me, i live, i work (at|as|for), time zone, timezone, address, budget, deadline, salary, rent,
        answers, replies, responses, emoji*, bullet points, metric, celsius
    """,
    Cue.DATE: """
        (mon|tues|wednes|thurs|fri|satur|sun)day*, mon, tue, tues, thu, thurs, fri, jan, january, feb,
        february, march, april, apr, (in|of|by|until) may, june, july, aug, august, sep, sept, september, oct,
        october, nov, november, dec, december, next (week|month|year), end of (the |)(week|month|year), noon,
        midnight
    """,
    Cue.QUANTITY: """
        two, three, four, five, six, seven, eight, nine, ten, twelve, twenty, hundred, thousand, twice
    """,
    Cue.REASON: "because, cause, cos, coz, cuz, bc, since, so that, otherwise, that way",
    Cue.QUESTION: """
        ^(what|whats|what's|how|how's|why|who|who's|where|where's|which|wdyt),
        ^when (is|was|does|do|did|will),
        ^(was|did|can|could|should|would|will) (it|there|that|this|you|u|i|we|they|he|she|the|my|a),
        ^(do|have) (you|u|i|we|they), ^any (idea*|tips|suggestions|thoughts|chance), ^(is|are|does) *,
        ^(was|did|would|will|should|can) … or, ^(hows|wheres|whos|whens), ^#* (times|plus|minus|divided by),
        ^#* * (in|to) *$
    """,
    Cue.REQUEST: """
        (can|could|would|will) (you|u), i (need|want|'d like) (you to|help|a hand), help me,
        let me (know|see), ^(tell|give|show|find|send|get|remind|write|draft|make|check|look),
        ^(search|list|explain|translate|convert|summari*),
        ^(suggest|recommend|compare|calculate|rewrite|shorten|read|open|run),
        ^(try|fix|add|remove|delete|update|change|set),
        ^(create|commit|push|build|test|print|put|move|rename|implement|revert),
        ^(continue|go|do|see|take|play|pull|start), ^let's (see|try|look|check|test|start|continue|think),
        ^(need|want) (a|an|some|help|ideas)
    """,
    Cue.HYPOTHETICAL: """
        what if, ^if (i|we) (ever|won|had|were|was|could|did|got|moved), if only, imagine, suppose,
        hypothetical*, in theory, maybe, perhaps, might, someday, some day, one day, i wish, (i|just) wonder*,
        would be (nice|cool|fun|great), thinking (out loud|aloud|about|of), toying with,
        just (a thought|an idea|curious), daydream*, tempted, kidding, joking, jk,
        could (also|probably|always), (i|we) could, (i'd|we'd) (probably|love), ^if i, not gonna$,
        not (seriously|really)$, for fun
    """,
    Cue.PASSING: """
        wtf, meh, phew, yay, tired, exhausted, bored, boring, sleepy, hungry, starving, weather, raining,
        rain, sunny, freezing, pouring, what a, long (day|week), brb, one sec, hang on, hold on,
        gotta (go|run), off to, just (got|had|woke|saw|made|finished|saying|checking|wanted), thanks,
        thank you, funny, hilarious, cute, (i'm|i am|feeling|feel) (so|good|fine|ok|better),
        (looks|sounds|seems|feels), i (see|get|guess), still (not|broken),
        (doesn't|didn't|does not|not) work*, never mind, here's, here is, terrible, awful, lame, silly, dumb,
        weird, joke, pun, meme, riddle, bet, snack, nap, for lunch, (that|it) was (so|good|great|bad|fun),
        (love|hate|like) (it|that|this|you), killing time, procrastinating, fair enough, back in #
    """,
    Cue.LATELY: """
        ugh, omg, right now, at the moment, just now, today, tonight, this morning, last night, yesterday
    """,
    Cue.JEST: "lol, lmao, haha*, rofl, hehe*, xd",
    Cue.PROPOSAL: """
        i (suggest|recommend|propose), i'd, i would, my (suggestion|recommendation|pick|advice), how about,
        what about, (you|we|i) (could|can|should), (shall|should) (i|we), want me to, would you like, why not,
        let's, (best|better|simplest|safest|easiest), option, suggestion, proposal, plan, instead, consider,
        ^(use|try|go with)
    """,
    Cue.ACCEPTANCE: """
        ^(let's |)do (that|it|this|so)$, ^(let's |)do (that|it) (then|please|pls|thanks), ^go (ahead|for it),
        (go|going) with (that|it|this|your *), ^sounds (good|great|right|like a plan), ^(that |)works for me,
        ^that works, ^(good|great) (idea|plan|call), ^deal$, ^agreed$, ^make it so,
        ^(set it up|book it|lock it in), ^please do$, ^(that|this) one,
        ^(let's |we'll |i'll |)(go with |do |take |)(the |option )(first|second|third|#|a|b|c)( one|)$,
        ^(let's |)do (that|it) (for|but|and), ^(yes|yeah|yep|ok|sure) (do|book|set|add|go|let's|that),
        (like|love) (that|the) (idea|plan), ^(sold|go on then|let's go|that'll do|that'll work)$, ^the … one$,
        ^(good|great|nice) (shout|thinking), (let's|we'll|i'll) (do|take|try|use) (that|it)
    """,
    Cue.ASSENT: "^(yes|yeah|yep|yup|sure|ok|okay|fine|alright|perfect)( please| pls|)$",
    Cue.REJECTION: """
        ^(no|nah|nope|naw)$, ^(nah|nope), no (thanks|way|need), not (that|now|for me|interested|worth),
        (don't|do not) (do (that|it)|bother), ^(skip|forget) (it|that), i'll pass, rather not, overkill,
        too (expensive|pricey|much|far|complicated|risky)
    """,
    Cue.RETRACTION: "^(never mind|nevermind|nvm|forget (it|that)|ignore that|scratch that|just kidding|jk)$",
    Cue.DONE: """

        ^(done|booked|scheduled|fixed|deployed|ordered|cancel(l|)ed|confirmed|submitted|paid|released|published),
        (i've|i have|i) (booked|scheduled|deployed|ordered|cancel(l|)ed|submitted|paid|set up),
        (i've|i have|i) (released|published|moved),
        (is|are) (now |)(booked|scheduled|live|deployed|confirmed|set up), now (runs|listens|points),
        the (root |)cause (was|is), confirmation (number|code), booking (reference|ref)
    """,
    Cue.NOTING: """
        remember, memorise, memorize, don't, do not, forget, keep, bear, in mind, note, write, jot, down,
        make a, take, of, save, to memory, for (later|next time|future reference|the record), this, these,
        one, more, thing*, for me, (can|could) you, pls, btw, also, important
    """,
    Cue.FIRST: "the first, first one, option (1|a|one), the former",
    Cue.SECOND: "the second, second one, option (2|b|two), the latter",
    Cue.THIRD: "the third, third one, option (3|c|three)",
    Cue.DEPENDENT: """
        ^(it|it's|that|that's|this|they|they're|he|he's|she|she's|those|these|which|because|cause|but|so),
        ^(otherwise|not|or|same|both|then)
    """,
    Cue.FILLER: """
        ok, okay, so, and, also, but, oh, hey, well, now, then, just, please, pls, btw, anyway, yeah, yes,
        yep, hmm, right, alright, cool, great, fine, sure, perfect, good
    """,
}
