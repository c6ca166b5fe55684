"""Words that tell whether a sentence can stand alone, and whether a word can name a theme."""

from functools import cache

import numpy as np

from whisk_core.hashing import KeyTable
from whisk_core.text.analysis import Analysis
from whisk_core.text.characters import word_keys

PERSONAL, VAGUE, FILLER, OPENER, ASIDE, POINTER, SOMEONE = (1 << bit for bit in range(7))
SEQUEL, PROCEDURE, GREETING, ARTICLE, LINK, STATES, WEAK, SOMETHING, CONDITION = (1 << bit for bit in range(7, 16))
_ELSEWHERE = 16  # the cues of other languages sit this many bits higher

_ENGLISH = {
    PERSONAL: "i me my mine myself we us our ours you your yours im ive youre",
    # They pad a sentence, and summaries do without them.
    VAGUE: """just really so think thinks thought know knew guess mean means maybe actually basically literally
        definitely probably obviously certainly simply totally absolutely kind sort thing things stuff get gets got
        getting go goes going went gonna wanna say says said saying want wants wanted like had now because those bit
        lot lots way ways something anything everything someone anyone somebody anybody everybody let feel believe
        hope sure tell told see saw seen come came put am today yesterday""",
    FILLER: "um uh er erm hmm mm mhm huh yeah yep okay ok oh ah lol lmao omg haha hahaha lmfao smh mmm alright",
    # A quote can start after these,
    OPENER: "and but um uh er erm hmm mm yeah okay ok oh rt",
    # and after these when a comma or a subject follows.
    ASIDE: """so well also however plus anyway now yes again secondly second thirdly third firstly first finally lastly
        additionally furthermore moreover therefore thus besides actually basically honestly obviously certainly
        clearly indeed overall then yet right look hi hello hey further really""",
    POINTER: "it its this that these those they them their he him his she her such theyre theyve hes shes thats",
    SOMEONE: "they them he him his she her theyre theyve hes shes",
    SOMETHING: "it this these those",
    CONDITION: "if once when while although though unless until whether since",
    # A sentence that starts with one of these leans on the one before.
    SEQUEL: """which because otherwise instead then therefore thus hence or nor another also same especially including
        whereas so plus either both neither except like and but or yes nope exactly further subject re
        consequently sounds""",
    PROCEDURE: """thank thanks chair chairman chairwoman madam mr mrs ms yield yields gentleman gentlelady gentlewoman
        honourable hon congressman congresswoman apologies adjourn adjourned sincerely dear regards attached
        attachment writing please question questions mute unmute unmuted slide subscribe click edit morning afternoon
        colleague colleagues sorry remind recess expired objection unanimous witness agenda inaudible crosstalk
        vocalsound disfmarker recognize recognized""",
    GREETING: "dear",
    ARTICLE: "the a an my our your their its his her this these those more no any some of for about with on in",
    LINK: "of on in for to at and the a with from by up out off",
    STATES: "is are has can",
    # Too general to name a theme alone.
    WEAK: """need needs needed make makes made making take takes taken took taking give gives given gave use used using
        people person time times day days year years good great better best bad new old big little long able keep
        look looks looking find found try tried trying help work works working love loved nice right wrong done
        first last next two three back part point fact case issue issues problem problems important possible
        different real true enough less ago seem seems start stop allow allowed provide ask asked call called happen
        forget happened show showing must agree favor strongly urge wish main far whole become
        becomes ability place places comment comments""",
}
_OTHERS = {
    PERSONAL: "ich mich mir mein meine je j moi mon ma mes yo mi ik",
    VAGUE: "finde denke glaube eigentlich einfach wirklich halt pense trouve vraiment creo",
    OPENER: "und aber et mais pero",
    POINTER: "das dies diese dieser dieses er sie cela ça ceci ils elle elles esto eso ello 這 这 那 هذا ذلك",
    SEQUEL: """dadurch damit deshalb deswegen daher darum dafür dazu dabei davon denn somit sonst oder außerdem
        auch dann weil so also donc car sinon alors ensuite puis ou porque entonces además
        所以 因此 而且 但是 否則 否则 不過 不过""",
    PROCEDURE: "danke merci bonjour madame monsieur gracias hola 謝謝 谢谢",
    GREETING: "geehrte geehrter liebe lieber cher chère estimado estimada",
    ARTICLE: """der die das den dem des ein eine einen einer für von mit im le la les l un une du de d au aux el los las
        una del il lo gli di het een""",
    LINK: "von für im in und der des auf am mit de du d la le l les à au en et del y di per van voor في على من",
    WEAK: """menschen leute machen gemacht geht gehen braucht brauchen gut besser neue neuen endlich mehr weniger
        wichtig möglich jahr jahre jahren viel statt bzw fait été être avoir bien bon bonne fois personne personnes gens
        問題 问题 有關 有关 需要 應該 应该 必須 必须 可能 目前 現在 现在 提供 使用 相關 相关 進行 进行""",
}


@cache
def _table() -> KeyTable:
    cues: dict[str, int] = {}
    for shift, lists in ((0, _ENGLISH), (_ELSEWHERE, _OTHERS)):
        for cue, listed in lists.items():
            for word in listed.split():
                cues[word] = cues.get(word, 0) | cue << shift
    keys, word_of = np.unique(word_keys(list(cues)), return_inverse=True)
    merged = np.zeros(len(keys), np.int32)
    np.bitwise_or.at(merged, word_of, np.fromiter(cues.values(), np.int32))
    return KeyTable(keys, merged)


def token_cues(analysis: Analysis, token_text: np.ndarray) -> np.ndarray:
    """Each token's cues, in the language of its text."""
    cues = _table().get(analysis.keys)[analysis.word]
    if analysis.languages.count("en") < len(analysis.languages):
        cues >>= np.array([0 if language == "en" else _ELSEWHERE for language in analysis.languages])[token_text]
    return cues
