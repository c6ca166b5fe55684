"""What the name of a column or field says about its role."""

import re
import unicodedata
from functools import lru_cache

ROLES = ("id", "author", "time", "score", "parent", "stream")
SURE = 1000  # text ranks from here up: only a part of the name speaks of text


def _list(names: str) -> tuple[str, ...]:
    return tuple(name.strip().replace("_", " ") for name in names.split())


# Each list runs from the surest name to the least sure.
_TEXT = _list("""
    full_text text text_original comment_body comment_text review_text review_body body comment comments review
    message tweet content selftext feedback utterance verbatim text_display answer response opinion complaint narrative
    suggestion remark remarks statement transcript speech sentence post msg reviews texts messages
    commentaire commentaires avis texte reponse contribution kommentar kommentare beitrag nachricht antwort inhalt
    comentario comentarios texto mensaje respuesta resena commento testo recensione opmerking tekst reactie komentarz
    комментарии текст отзыв сообщение تعليق التعليق النص 评论 評論 评论内容 内容 內容 留言 意见 意見 コメント 本文 댓글
""")
_NOT_TEXT = frozenset(
    _list("""
    id ids url link date time count type status length number num no score rating author user name by language lang
    developer owner company business admin agent staff reply translated translation html flair title subject at on
    parent quoted category source datetime timestamp created updated address adresse
""")
)
_THINGS = "comment review tweet message post response respondent submission document doc ticket record complaint"
_NAMES = {
    "id": (*_list("id_str id"), *(f"{thing} id" for thing in _THINGS.split()), *_list("cid uuid guid object_id docno")),
    "author": _list("""
        author author_name author_display_name screen_name username user_name speaker speaker_name user author_id
        user_id reviewer reviewer_name reviewer_id commenter sender sender_name from by submitter participant
        respondent handle login nickname auteur autor autore verfasser nutzer utilisateur usuario автор 作者 用户 name
    """),
    "time": _list("""
        time created_utc timestamp created_at created published_at published posted_date date_posted posted_at
        submitted_at date_time datetime date create_time creation_date ts at datum zeit zeitstempel horodateur fecha
        data дата 时间 時間 日期 日時
    """),
    "score": _list("""
        score likes like_count upvotes ups votes vote_count thumbs_up thumbs_up_count agrees points helpful
        helpful_votes helpful_vote helpful_count favorite_count retweet_count retweets digg_count
    """),
    "parent": _list("""
        parent parent_id parent_comment_id in_reply_to_status_id_str in_reply_to_status_id in_reply_to_id in_reply_to
        reply_to_sid reply_to_id reply_to_message_id reply_to
    """),
}
_PEOPLE = frozenset(_list("author user from sender reviewer account creator owner"))
_HANDLES = _list("screen_name username login handle acct name display_name nickname label id")
_OTHERS = frozenset(_list("retweeted quoted quote reply parent reference attachment embed card preview edited"))


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:300])
    bare = "".join(letter for letter in unicodedata.normalize("NFD", spaced) if not unicodedata.combining(letter))
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare).casefold()))


def _split(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words of the objects that a nested field lies in, and its own."""
    within, _, own = ("", "", name) if " " in name else name.rpartition(".")
    if within and own in ("label", "value", "rendered", "raw"):
        return _split(within)
    return words(within), words(own)


def _place(own: tuple[str, ...], names: tuple[str, ...]) -> int | None:
    return next((place for place, name in enumerate(names) if name.replace(" ", "") == "".join(own)), None)


def is_question(name: str) -> bool:
    return "?" in name or "？" in name or len(words(name)) > 5


@lru_cache(maxsize=4096)
def text_rank(name: str) -> int | None:
    """Lower is surer."""
    within, own = _split(name)
    if not _OTHERS.isdisjoint(within) or not _PEOPLE.isdisjoint(within):
        return None
    if (place := _place(own, _TEXT)) is not None:
        return place + 100 * min(name.count("."), 8)
    if not is_question(name) and _NOT_TEXT.isdisjoint(own) and any(word in _TEXT for word in own):
        return SURE
    return None


def is_beside_text(name: str) -> bool:
    """A title, an address, the company's reply: prose that is seldom what was asked for."""
    within, own = _split(name)
    return not is_question(name) and not (_NOT_TEXT | _PEOPLE).isdisjoint(within + own)


@lru_cache(maxsize=4096)
def role_rank(role: str, name: str) -> int | None:
    """Lower is surer."""
    if role == "stream":
        return 0 if name.lower() == "stream" else None
    within, own = _split(name)
    depth = 100 * name.count(".")
    if not _OTHERS.isdisjoint(within):
        return None
    if not _PEOPLE.isdisjoint(within):
        return _place(own, _HANDLES) if role == "author" else None
    if (place := _place(own, _NAMES[role])) is not None:
        return depth + place
    if role == "time" and len(own) < 5 and not {"date", "time", "timestamp", "datum", "fecha"}.isdisjoint(own):
        return 1000 + depth if {"birth", "response", "reply", "joined", "zone"}.isdisjoint(own) else None
    return None


def is_known(name: str) -> bool:
    return text_rank(name) is not None or any(role_rank(role, name) is not None for role in ROLES)
