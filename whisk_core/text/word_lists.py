"""Short lists of words with a grammatical role. Other languages' stop words come from the stop-words package."""

# Left out of a text's vector as well as its labels.
ENGLISH_SILENT = """
a an the and or but if so as of to in on at by for with from into than then that this these those there here it its
i me my mine myself we us our ours you your yours he him his she her hers they them their theirs im ive youre thats
am is are was were be been being do does did have has had having will would shall should could can may might must
just very really also too quite such some any
rt via amp lol lmao omg haha hahaha yep yup yeah yes yea nope ok okay oh ah um uh hmm mm hi hello hey thanks thank
please pls thx na s t
"""
# Useless in a label, yet they tell "where is my card" from "why was my card taken".
ENGLISH_STOP = """
about above across after again against all almost along already although always among another anyone anything
around away because before below between both doing done down during each either else even ever every everyone
everything few further get gets getting got how however indeed instead itself let like many maybe more most much now
off often once one only onto other others otherwise out over own per perhaps rather same several since someone
something sometimes still themselves therefore thing things though through thus together toward towards under unless
until up upon well what whatever when where whereas whether which while who whom whose why within yet yourself
herself himself ourselves etc dear sure agree agreed ditto mr mrs ms
"""
# A text with nothing else only keeps a conversation going.
NODS = "right alright correct exactly absolutely definitely sorry sir madam chairman congressman congresswoman"
MORE_STOP_WORDS = {
    "de": "sollte sollten sollen müssen müsste müssten könnte könnten mehr wäre wären wurde wurden gibt geben immer "
    "schon sowie bzw zb etc beim daher dafür dass ganz viele z b ja bitte danke",
    "fr": "très faut faire j c d l m s t qu oui merci",
    "it": "l d dell all nell dall sull un sì grazie",
    "es": "sí gracias",
    "nl": "moeten zou zouden we ze mijn onze heel",
    "ar": "على إلى أن أو هذا هذه التي الذي كان نحن أنا جدا يجب",
    "zh": "我們 我们 他們 他们 覺得 觉得 認為 认为 應該 应该 可以 因為 因为 所以 如果 "
    "但是 這個 这个 就是 這樣 这样 一個 一个 而且",
}
HAN_PARTICLES = "的了是我你他她它們们也都就而及與与這这那嗎吗呢吧啊很在和或把被讓让"

NEGATIONS = """
no not never none nor neither nothing nobody nowhere without cannot cant dont doesnt didnt wont wouldnt shouldnt
couldnt isnt arent wasnt werent hasnt havent hadnt aint mustnt
nicht kein keine keinen keinem keiner keines nie niemals nichts ohne ne pas jamais aucun aucune sans rien non
nunca sin nada ningún ninguna tampoco senza mai nessun nessuno não nem sem nenhum niet geen nooit zonder
inte ej aldrig ingen utan ikke uden ei nem nincs sem nélkül nie bez nu değil yok δεν μην όχι χωρίς
не нет ни без никогда ні لا ليس ليست لم لن غير بدون 不 沒 没 沒有 没有 不是 不要 不應 不应 不能 ない ません
"""
# Swapping one of these turns a form letter into its opposite.
STANCE_WORDS = """
support supports oppose opposes opposed opposition against favor favour approve reject accept deny agree disagree
increase decrease raise lower reduce keep close open good bad best worst love hate more less fewer yes
"""

TITLES = "mr mrs ms dr prof st mt sen rep gov gen hon rev sgt lt col capt vs cf mme mlle sra hr fr bzw ca vgl ggf evtl"
ABBREVIATIONS = """
etc inc ltd co corp jr sr dept est approx govt ave rd blvd min max ft oz lb lbs al esp incl usw inkl mio mrd
jan feb apr jun jul aug sep sept oct nov dec
"""
BEFORE_NUMBERS = "no nos nr num art sec fig vol pp p ch para abs mar"
BEFORE_ORDINALS = "am im vom zum zur beim dem den der des das bis seit ab"
SIGN_OFFS = """
sincerely regards respectfully faithfully cordially signed cordialement atentamente saludos grüße grüßen mfg groeten
"""
CLOSINGS = "thanks thank you yours best kind kindest warm truly cheers submitted many mit freundlichen viele"
PLACEHOLDERS = frozenset(
    ("[deleted]", "[removed]", "[deleted by user]", "[removed by reddit]", "[ removed by reddit ]", "[unavailable]")
) | {"<media omitted>", "this message was deleted", "this message was deleted.", "[comment deleted]"}
