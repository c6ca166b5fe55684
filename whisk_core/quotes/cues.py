"""Words that tell whether a sentence can stand alone, and whether a word can name a theme."""

import numpy as np

from whisk_core.hashing import KeyTable
from whisk_core.quotes.lexicons import usual_tags
from whisk_core.remembered import remembered
from whisk_core.text.analysis import Analysis
from whisk_core.text.characters import word_keys
from whisk_core.text.word_lists import STANCE_WORDS

# What a word is listed as, in any language,
PERSONAL, VAGUE, FILLER, OPENER, ASIDE, POINTER, SOMEONE, SEQUEL = (1 << bit for bit in range(8))
PROCEDURE, GREETING, ARTICLE, LINK, STATES, WEAK, SOMETHING, CONDITION = (1 << bit for bit in range(8, 16))
# or in English alone.
VERB, INFLECTED, PARTICIPLE, GERUND, ADJECTIVE, ADVERB, AUXILIARY, BEFORE_VERB = (1 << bit for bit in range(16, 24))
BACKWARD, SEVERAL, SHOWING, THAT, DEFINITE, OF, LISTENER, TITLE = (1 << bit for bit in range(24, 32))
ORDERLY, STANCE, PRAISE = (1 << bit for bit in range(32, 35))
_ELSEWHERE = 35  # the cues of other languages sit this many bits higher
# What `grammar` finds out about a token. JOINED: no punctuation parts it from the next. TIED: a hyphen joins them.
STOP, NEGATION, CONTENT, NAMEABLE, CAPITAL, JOINED, TIED, PLURAL, CLITIC = (1 << bit for bit in range(51, 60))

_TAGS = {
    "VB": VERB, "VBP": VERB, "VBZ": INFLECTED, "VBD": PARTICIPLE, "VBN": PARTICIPLE, "VBG": GERUND,
    "JJ": ADJECTIVE, "RB": ADVERB,
}  # fmt: skip
_ENGLISH = {
    PERSONAL: "i me my mine myself we us our ours you your yours im ive youre",
    # They pad a sentence, and summaries do without them.
    VAGUE: """just really so think thinks thought know knew guess mean means maybe actually basically literally
        definitely probably obviously certainly simply totally absolutely kind sort thing things stuff btw get gets got
        getting go goes going went gonna wanna say says said saying want wants wanted like had now because those bit
        lot lots way ways something anything everything someone anyone somebody anybody everybody let feel believe
        hope sure tell told see saw seen come came put am today yesterday""",
    FILLER: """um uh uhm umm er erm hmm mm mhm huh yeah yep okay ok oh ah lol lmao omg haha hahaha lmfao smh mmm alright
        fuck fucked fucking shit bitch bitches nigga niggas""",
    # A quote can start after these,
    OPENER: "and but um uh er erm hmm mm yeah okay ok oh rt",
    # and after these when a comma or a subject follows.
    ASIDE: """so well also however plus anyway now yes again secondly second thirdly third firstly first finally lastly
        additionally furthermore moreover therefore thus besides actually basically honestly obviously certainly
        clearly indeed overall then yet right look hi hello hey further really""",
    POINTER: "it its this that these those they them their he him his she her such theyre theyve hes shes thats",
    SOMEONE: "they them he him his she her theyre theyve hes shes",
    SEVERAL: "they them their theyre theyve",
    SOMETHING: "it this these those",
    SHOWING: "this these those such",
    THAT: "that",
    LISTENER: "you your youre",
    DEFINITE: "the",
    # They compare with something said before.
    BACKWARD: """also either instead another other same again latter former above earlier aforementioned however though
        therefore example instance here similarly likewise contrary meanwhile nevertheless nonetheless addition
        mentioned later anyway else both one too""",
    CONDITION: "if once when while although though unless until whether since",
    # A sentence that starts with one of these leans on the one before.
    SEQUEL: """which because otherwise instead then therefore thus hence or nor another also same especially including
        whereas so plus either both neither except like and but or yes nope exactly further subject re
        consequently sounds""",
    PROCEDURE: """thank thanks chair chairman chairwoman madam mr mrs ms yield yields gentleman gentlelady gentlewoman
        honourable hon congressman congressmen congresswoman apologies adjourn adjourned sincerely dear regards attached
        attachment writing please question questions mute unmute unmuted slide subscribe click edit morning afternoon
        colleague colleagues sorry remind recess expired objection unanimous witness agenda inaudible crosstalk
        vocalsound disfmarker recognize recognized""",
    # Innocent elsewhere, but a sentence of only these and names runs a meeting.
    ORDERLY: """minute minutes second seconds floor member members gentle lady gentlemen recognizes speaker motion order
        ahead turn continue proceed left committee subcommittee round item""",
    TITLE: "mr mrs ms madam dr senator representative congressman congresswoman congressmen chair chairman sir",
    GREETING: "dear",
    ARTICLE: "the a an my our your their its his her this these those more no any some of for about with on in",
    LINK: "of on in for to at and the a with from by up out off",
    OF: "of",
    STATES: "is are has can",
    AUXILIARY: """am is are was were has have had do does did will would shall should can could may might must cannot
        cant dont doesnt didnt wont wouldnt shouldnt couldnt isnt arent wasnt werent hasnt havent im ive youre theyre
        thats its""",
    BEFORE_VERB: """i we you they he she who will would shall should can could may might must cannot cant dont doesnt
        didnt wont wouldnt shouldnt couldnt please""",
    STANCE: STANCE_WORDS,
    # One is as good as another, so none of them makes a new point.
    PRAISE: """amazing awesome beautiful best brilliant cool excellent fantastic good great lovely nice perfect superb
        wonderful wow love loved enjoy awful bad horrible terrible worst""",
    # Too general to name a theme alone.
    WEAK: """need needs needed make makes made making take takes taken took taking give gives given gave use used using
        people person time times day days year years good great better best bad new old big little long able keep
        look looks looking find found try tried trying help work works working love loved nice right wrong done
        first last next two three back part point fact case issue issues problem problems important possible
        different real true enough less ago seem seems start stop allow allowed provide ask asked call called happen
        forget happened show showing must agree favor strongly urge wish main far whole become
        becomes ability place places comment comments idea ideas reason reasons effect effects answer
        example examples result results type types number numbers amount side end start situation matter sense world
        cases points parts guy guys folks man week weeks month months moment couple rest bunch chance terms
        specific specifics particular general respect opportunity view alot com www sake course""",
}
_OTHERS = {
    PERSONAL: "ich mich mir mein meine je j moi mon ma mes yo mi ik",
    VAGUE: "finde denke glaube eigentlich einfach wirklich halt pense trouve vraiment absolument creo",
    FILLER: "rt",
    OPENER: "und aber et mais pero rt",
    POINTER: "das dies diese dieser dieses er sie cela ça ceci ils elle elles esto eso ello 這 这 那 هذا ذلك",
    SEQUEL: """dadurch damit deshalb deswegen daher darum dafür dazu dabei davon denn somit sonst oder außerdem
        auch dann weil so also donc car sinon alors ensuite puis ou porque entonces además
        所以 因此 而且 但是 否則 否则 不過 不过""",
    PROCEDURE: "danke merci bonjour madame monsieur gracias hola 謝謝 谢谢",
    GREETING: "geehrte geehrter liebe lieber cher chère estimado estimada",
    ARTICLE: """der die das den dem des ein eine einen einer für von mit im le la les l un une du de d au aux el los las
        una del il lo gli di het een o os um uma az egy""",
    LINK: "von für im in und der des auf am mit de du d la le l les à au en et del y di per van voor في على من",
    WEAK: """menschen leute machen gemacht geht gehen braucht brauchen gut besser neue neuen endlich mehr weniger
        wichtig möglich jahr jahre jahren viel statt bzw usw fait été être avoir bien bon bonne fois personne personnes
        gens 問題 问题 有關 有关 需要 應該 应该 必須 必须 可能 目前 現在 现在 提供 使用 相關 相关 進行 进行""",
}


@remembered(
    "textblob",
    "whisk_core.hashing",
    "whisk_core.quotes.lexicons",
    "whisk_core.text.characters",
    "whisk_core.text.word_lists",
)
def _table() -> KeyTable:
    tags = usual_tags()
    words, cues = list(tags), [_TAGS[tag] for tag in tags.values()]
    for shift, lists in ((0, _ENGLISH), (_ELSEWHERE, _OTHERS)):
        for cue, listed in lists.items():
            words += listed.split()
            cues += [cue << shift] * (len(words) - len(cues))
    keys = word_keys(words)
    table = KeyTable(keys, np.zeros(len(keys), np.int64))
    np.bitwise_or.at(table.values, table.slots(keys), np.array(cues))
    return table


def token_cues(analysis: Analysis, token_text: np.ndarray) -> np.ndarray:
    """Each token's cues, in the language of its text."""
    cues = _table().get(analysis.keys)[analysis.word]
    if analysis.languages.count("en") < len(analysis.languages):
        cues >>= np.array([0 if language == "en" else _ELSEWHERE for language in analysis.languages])[token_text]
    return cues
