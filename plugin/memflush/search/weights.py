"""The tuned numbers of search and recall.

A tag says what chose a number. Only the first is a script's; the others were set by hand.

[fitted]     `benchmarks.recall_weights`, on five LoCoMo conversations. Its figures leave one out at a time.
[quality]    `benchmarks.recall_quality`: five LoCoMo conversations, XQuAD, and 28 model-written questions.
[unrelated]  Nonsense and the first half of XQuAD's questions, against those that have an answer.
             `recall_quality DATA unrelated` asks other nonsense, and the second half.
[two-hop]    `benchmarks.relations`, on `fixtures/relations/tuning*.txt`. The held-out files had no say.
[applied]    `benchmarks.applied`, on two of PrefEval's five people and four model-written ones.
             `fixtures/rules` had no say.
[changes]    `benchmarks.changes`, on four model-written people. `fixtures/changes` had no say.
[judgement]  Nothing shows that it was measured.

The mix of keywords and vectors is a setting. Its default is even, because 0.7 for vectors found one to two
points less on LoCoMo. Numbers that shape what is stored, such as the size of a passage, stay with their code.
"""

# Candidates

BY_KEYWORDS = 50
"""Matches ranked, with their neighbours. For the first hits, 150 found no more [on unrecorded data]."""
BY_KEYWORDS_WIDELY = 150  # for a long list, and for a recall, which leaves out the context's own [judgement]
BY_MEANING = 40  # nearest vectors ranked [judgement]
MOST_KEYWORDS = 48  # of a long query, the rarest that choose the matches [judgement]
MOST_RANKED_TERMS = 1_000  # each is a column in every matrix, and a page of Chinese has thousands [judgement]
NEIGHBOUR_REACH = 2  # units on each side that count as neighbours [judgement]
LONGEST_FILLER = 12  # in terms: a longer turn is never dropped as an "Understood." [judgement]
ALWAYS_RARE = 20  # for a flush, a word is rare in so many notes or fewer, or in one in so many [judgement]

# Sieves for old vectors. `benchmarks.scale` checks the outcome against an exhaustive search.

TELLING_SHARE = 0.6  # of a query's signs are compared; the rest are near zero and add noise [judgement]
ROUGHLY_NEAREST = 8_192  # about how many get a closer look [judgement]
CLOSELY_NEAREST = 400  # how many of those get an exact cosine [judgement]

# Keywords. A word in the passage itself counts 1.

BM25_K1 = 1.2  # how soon a repeated word stops counting [the customary value, as in FTS5]
BM25_B = 0.6  # how much length counts against a passage [quality]
RARITY_SMOOTHING = 0.5  # added to the number of units that hold a term [the customary value]
PHRASE = 0.2  # two words side by side, as in the query: in Vietnamese, that is one word [fitted]
HEADING = 0.7  # a word that is only in the headings or the file's name [quality]
NEIGHBOUR = 0.6  # a word in a passage nearby [fitted]
LENT_BY_A_LONG_REPLY = 0.6  # of that, or its neighbour would come before the match itself [judgement]
SURROUNDINGS = 0.3  # a word anywhere in its file or session [fitted]
DATE = 3.0  # being from a period that the query names [fitted]
COVERAGE_PADDING = 200  # units added, or in a small index any word that is there seems common [judgement]

# Meaning. A passage's own cosine counts 1.

MEANING_OF_THREAD = 0.7  # the best in its file or session [fitted]
GOOD_COVERAGE = 0.4  # if no leading match holds this share of the query, keywords count less [quality]
LEADERS = 20  # how many matches are leading [judgement]

# Keywords and meaning together

SPEAKER = 0.6  # the share added to what a named speaker said [fitted]
FEWEST_CALLS = 2  # how often one side of a chat must be called by a name to bear it [judgement]
LONG_REPLY = 0.8
"""What an excerpt of one keeps. The fit's made-up replies choose 0.6, which buried answers in real ones."""

# Corrections

ECHO = 0.7  # the share of an item's words with which a sentence repeats it [judgement]
ECHO_WITH_ITS_NAMES = 0.4  # the same, if they include all its names and numbers [judgement]
DAYS_TO_A_DUMP = 7  # how long after a turn the host may copy it into a note [judgement]
OUTDATED = 0.5  # what a message keeps once its item no longer holds, or is edited or dropped [judgement]
AFTERWORD_ANCHORS = 3  # the best matches whose afterwords are looked for [judgement]
AFTERWORD_REACH = 60  # passages read after each [judgement]
AFTERWORD_RAREST = 5  # a word ties two messages if no more candidates hold it [judgement]
AFTERWORD_SHARE = 0.85  # of its anchor's score, which an afterword rises to [judgement]

# Reranking

CANDIDATES = 20
"""How many a judge is shown. Fifty took over twice as long, and found little more [on unrecorded data]."""
MOST_RERANKED_TOKENS = 1_500  # a model's time goes by tokens [judgement]
UNRELATED_MARGIN = -6.0  # a judge's margin adds to the score from here up [quality]
PER_MARGIN = 0.04  # by so much a point [quality]

# Whether anything was found. Each matcher has its own bar in `models/encoders/catalog.py`.

SURE_COVERAGE = 0.45  # of the query's words: a passage with so many is relevant [unrelated]
SURE_MARGIN = 2.0  # and so is one that passes the judge by so much [unrelated]
DOUBTFUL_READ = 8  # with neither, how many the matcher reads [judgement]
NEARNESS_OF_WORDS = 0.3  # what their coverage adds to its cosine [unrelated]

# Chains: where they start, and how many there are

CHAIN_MATCHES = 40  # the best matches, among which both ends are looked for first [judgement]
CHAIN_STARTS = 8  # the best notes among them, which may start a chain [judgement]
START_SHARE_OF_BEST = 0.45  # of the best score, which a start needs [two-hop]
CHAIN_HUB = 25  # a thing that more passages name leads only to those that match the question [judgement]
MOST_ENDS_READ = 120  # further passages that share a rare word with a start [judgement]
LONGEST_END = 70  # in terms: a longer passage would follow from anything, and is slow to read [judgement]
CHAINS_FROM_ONE_START = 4  # for a judge to choose from [judgement]
CHAINS_SHOWN_FROM_ONE_START = 2  # of those, among a search's hits [judgement]
MOST_CHAINS = 7  # in one search [judgement]

# Chains: how surely two facts name the same thing. The same name counts 1.

PART_OF_A_NAME = 0.85  # "Olga" and "Olga Brandt" [two-hop]
SAME_OPENING = 0.6  # names that begin alike [two-hop]
SAME_WORDS = 0.3  # names that only share a word [two-hop]
CROWDING = 0.03  # how much each further passage that names the thing weakens the tie [two-hop]
WEAKEST_TIE = 0.45  # that is followed [two-hop]
SURE_TIE = 0.65  # from here up, a tie costs the chain nothing [two-hop]
ANSWERED = 0.99  # the coverage at which one fact holds the whole question [judgement]
TIE_BY_NAME = 0.85  # the weakest tie followed from such a fact: a name, which may need explaining [two-hop]

# Chains: their scores

CHAIN_FROM_START = 0.8  # the share of the first fact's score [two-hop]
CHAIN_FOR_WORDS = 0.5  # for the coverage that the second fact adds [two-hop]
CHAIN_FOR_MEANING = 0.25  # for its closeness to the question [two-hop]
CHAIN_ADRIFT = 0.85  # a factor if the question names no thing of the first fact [two-hop]
CHAIN_FROM_TALK = 0.7  # a factor if either end is a turn of a dialogue [judgement]

# The graph around one thing

GRAPH_STATEMENTS = 40  # shown of the thing itself [judgement]
GRAPH_HUB = 8  # a neighbour that more statements name is shown, and not followed [judgement]

# Recall's judges. A margin is on the scale of a cross-encoder's logits, and passes at 0.

NEEDED_COVERAGE = 0.45  # of the prompt's words, for the keyword rule [judgement]
NEEDED_COVERAGE_IF_CUED = 0.3  # "do you remember what we decided about" is in no note [judgement]
MARGIN_PER_COVERAGE = 10  # puts the keyword rule on that scale [judgement]
MARGIN_FOR_WORDS = 3.0  # a cross-encoder underrates what bears on a task; shared words make up [judgement]
MARGIN_IF_ASKED_FOR = 2.0  # when the user refers to the past, silence is the worse mistake [judgement]
MARGIN_FOR_A_CHAIN = 1.5  # the second fact answers in other words: "is Python" to "what language" [two-hop]
MARGIN_OF_GRADE = {0: -6.0, 1: -3.0, 2: 3.0, 3: 9.0}  # by a chat model's score [judgement]

# The rule lane. A score is a cosine, and each matcher has its own bar in `models/encoders/catalog.py`.

CUE = 0.7  # the share of an item's score that its best cue makes [applied]
LIKENESS_OF_WORDS = 0.17  # the bar where no model reads [applied]

# Items that may be at odds. A likeness is in multiples of the matcher's bar.

RIVALS = 16  # earlier items that the model is shown for each new one [changes]
LIKENESS_OF_A_RIVAL = 0.3  # with none so near, the model is not asked [changes]
LIKENESS_OF_A_LATER_WORD = 0.85  # a later item that tells of a change joins one in the brief [judgement]
LIKENESS_OF_A_TWIN = 2.4  # and one so near that has another value, name or negation [judgement]

# Recall's choice

ALWAYS_JUDGED = 12  # the rest seldom beat what has passed, and are read only if there is room [judgement]
NEAR_MISS = 2.0  # once one has passed, a miss by so little is more often a second piece [judgement]
BRIEF_SHARE_OF_BEST = 0.5  # of the best score, which any other in the brief needs [judgement]
BRIEF_FOR_A_CHAIN = 0.2  # added, or passages that only share words would fill its two places [two-hop]
SHORTEST_EXCERPT = 30  # in tokens: with less room, a passage is left out [judgement]
OPENING_QUESTIONS = 5  # open questions at the start of a session [judgement]

# One fact in several wordings

FEWEST_WORDINGS = 3  # that take one place. Two that look alike may be two facts, and cost little [judgement]
SHARED_OF_SHORTER = 0.5  # of its words, which a restatement needs [judgement]
SHARED_OF_LONGER = 0.33  # or the longer one says more than the fact [judgement]
MOST_WORDINGS = 2  # judged before the other candidates, and shown if a chain needs the second [judgement]

# A series: notes on one subject from many days, such as status reports

SERIES_DAYS = 4  # the fewest [judgement]
SERIES_SHARE = 0.75  # of the best match's score for its own words, which the others need [judgement]
LATEST_READ = 4  # how many notes from its last day on are raised [judgement]
LATEST_PLACE = 7  # to this place: below a search's usual hits, and among those always judged [judgement]
LATEST_SHOWN = 2  # places in a brief that go to the newest [judgement]
LATEST_MISS = 3.0  # by how much they may miss the judge's bar [eight model-written cases]
LATEST_COVERAGE = 0.3  # of the prompt's words, which they then need [the same]
