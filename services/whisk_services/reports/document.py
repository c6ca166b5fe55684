"""The frame of every HTML file that whisk writes. It may run its own style and script, and load nothing."""

import base64
import hashlib
import html

import msgspec


def document(title: str, body: str, style: str, script: str, data: object = None, head: str = "") -> str:
    """`body` and `head` are markup. The script finds `data` as JSON in the element `data`."""
    policy = f"default-src 'none'; img-src data:; script-src '{_digest(script)}'; style-src '{_digest(style)}'"
    embedded = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{html.escape(title)}</title>{head}
<style>{style}</style>
</head>
<body>
{body}
<script id="data" type="application/json">{embedded}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def _digest(content: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
