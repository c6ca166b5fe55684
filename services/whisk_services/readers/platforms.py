"""Exports whose records need more than a choice of fields: their own markup, notices and ways of naming a parent."""

import re
from collections.abc import Callable
from typing import Any

from whisk_services.readers.markup import from_entities, from_html, from_markdown

Row = dict[str, Any]

_SLACK_SPEECH = (None, "thread_broadcast", "reply_broadcast", "me_message", "bot_message", "file_share", "file_comment")
_SLACK_LINK = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_SLACK_UPLOAD = re.compile(
    r"<@[^<>]+> (?:uploaded|shared|commented on) [^\n]{0,200}?<http[^<>]+>(?: and commented)?:? ?"
)
_SHORTCODE = re.compile(r"(?<![\w/]):(?:[a-z][\w+-]*|[-+]1|100):")


def platform_of(row: Row) -> tuple[str, Callable[[Row], Row | None]] | None:
    """The platform's name, and what turns one of its records into a native one, or into None if it is no text."""
    if isinstance(row.get("data"), dict) and row.get("kind") in ("t1", "t3", "t4", "more"):
        return "Reddit", lambda thing: None if thing["kind"] == "more" else _reddit(thing["data"])
    if "selftext" in row or ("body" in row and ("link_id" in row or "subreddit" in row)):
        return "Reddit", _reddit
    if "ts" in row and row.get("type") == "message":
        return "Slack", _slack
    if row.get("type") == "comments" and isinstance(row.get("attributes"), dict) and "agencyId" in row["attributes"]:
        return "regulations.gov", _regulations
    if "date" in row and "text_entities" in row:
        return "Telegram", _telegram
    if "content" in row and "author" in row and ("isPinned" in row or "mention_everyone" in row):
        return "Discord", _discord
    if "text" in row and ("story_id" in row or ("by" in row and row.get("type") in ("comment", "story"))):
        return "Hacker News", _hacker_news
    if "text" in row and ("id_str" in row or "edit_history_tweet_ids" in row):
        return "Twitter", _twitter
    return None


def _native(row: Row, text: str, *, drop: tuple[str, ...] = (), **fields: Any) -> Row:
    """`fields` say which of the row's fields has each role."""
    taken = {"text", "stream", *drop, *fields, *fields.values()}
    rest = {name: value for name, value in row.items() if name not in taken and not isinstance(value, dict | list)}
    return {"text": text, **{role: row.get(name) for role, name in fields.items()}, **rest}


def _string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _inner(row: Row, outer: str, name: str) -> Any:
    return row[outer].get(name) if isinstance(row.get(outer), dict) else None


def _reddit(row: Row) -> Row:
    text = _string(row.get("body"))
    if "body" not in row:
        post = _string(row.get("selftext"))
        text = f"{_string(row.get('title'))}\n\n{'' if post in ('[deleted]', '[removed]') else post}".strip()
    native = _native(
        {name: row[name] for name in ("subreddit", "link_id") if name in row} | row,
        from_markdown(from_entities(text).replace("&#x200B;", "")),
        drop=("body", "body_html", "selftext", "selftext_html", "title", "replies"),
        id="id",
        author="author",
        time="created_utc",
        score="score",
        parent="parent_id",
    )
    if isinstance(native["parent"], str):
        native["parent"] = re.sub(r"^t\d_", "", native["parent"])
    return native | {"author": None} if native["author"] == "[deleted]" else native


def _slack(row: Row) -> Row:
    text = _string(row.get("text")) if row.get("subtype") in _SLACK_SPEECH else ""
    if upload := _SLACK_UPLOAD.match(text):
        text = text[upload.end() :]
    text = from_entities(_SLACK_LINK.sub(_slack_link, _SHORTCODE.sub(_emoji, text))).strip()
    native = _native(row, text, id="ts", author="user", time="ts", parent="thread_ts")
    reactions = row["reactions"] if isinstance(row.get("reactions"), list) else []
    counts = [each["count"] for each in reactions if isinstance(each, dict) and isinstance(each.get("count"), int)]
    return native | {
        "author": _inner(row, "user_profile", "real_name") or native["author"] or row.get("username"),
        "parent": None if native["parent"] == native["id"] else native["parent"],
        "score": sum(counts) if counts else None,
    }


def _slack_link(match: re.Match[str]) -> str:
    sign, target, label = match.groups()
    return sign.replace("!", "@") + (label or target.removeprefix("mailto:")).lstrip("@")


def _emoji(match: re.Match[str]) -> str:
    import emoji

    if match[0].startswith(":skin-tone-"):
        return ""
    return emoji.emojize(match[0].replace("simple_smile", "slightly_smiling_face"), language="alias")


def _regulations(record: Row) -> Row:
    row = record["attributes"] | {"id": record.get("id")}
    native = _native(row, from_html(_string(row.get("comment"))), drop=("comment",), id="id", time="postedDate")
    titled = re.fullmatch(r"(?:Public )?Comment (?:from|submitted by) (.+)", _string(row.get("title")), re.IGNORECASE)
    named = f"{_string(row.get('firstName'))} {_string(row.get('lastName'))}".strip()
    author = named or _string(row.get("organization")) or (titled[1] if titled else "")
    return native | {"author": None if "anonymous" in author.lower() else author}


def _telegram(row: Row) -> Row:
    pieces = row["text_entities"] if isinstance(row["text_entities"], list) else []
    text = "".join(_string(piece.get("text")) for piece in pieces if isinstance(piece, dict))
    time = "date_unixtime" if "date_unixtime" in row else "date"
    return _native(row, text, id="id", author="from", time=time, parent="reply_to_message_id")


def _discord(row: Row) -> Row:
    text = _string(row["content"]) if row.get("type") in ("Default", "Reply", 0, 19, None) else ""
    return _native(row, from_markdown(text), drop=("content",), id="id", time="timestamp") | {
        "author": _inner(row, "author", "name") or _inner(row, "author", "username"),
        "parent": _inner(row, "reference", "messageId") or _inner(row, "message_reference", "message_id"),
    }


def _hacker_news(row: Row) -> Row:
    text = f"{_string(row.get('title'))}\n\n{from_html(_string(row['text']))}".strip()
    if "by" in row:
        return _native(row, text, id="id", author="by", time="time", score="score", parent="parent")
    return _native(row, text, id="id", author="author", time="created_at", score="points", parent="parent_id")


def _twitter(row: Row) -> Row:
    whole = _inner(row, "extended_tweet", "full_text") or _inner(row, "note_tweet", "text") or row["text"]
    native = _native(row, from_entities(_string(whole)), id="id", time="created_at", parent="in_reply_to_status_id")
    return native | {
        "id": row.get("id_str") or native["id"],
        "author": _inner(row, "user", "screen_name") or row.get("author_id"),
        "score": row.get("favorite_count", _inner(row, "public_metrics", "like_count")),
    }
