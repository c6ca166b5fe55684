"""Who may use the server: this machine's programs and the page itself, or whoever has the token."""

import argparse
import hmac
import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from aiohttp import web

from whisk_schemas.errors import WhiskError

_TOKEN = re.compile(r"[\w.~+/=-]{12,}", re.ASCII)


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    port: int = 8080
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise WhiskError(f"{self.port} is not a port; choose one from 0 to 65535")
        if self.token is None and not is_loopback(self.host):
            raise WhiskError(
                f"other machines could reach {self.host!r}, so it needs a token: set WHISK_TOKEN or --token"
            )
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise WhiskError("a token needs 12 or more letters, digits or -._~+/= signs; try `openssl rand -hex 16`")


def add_access_flags(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--host", default=Access.host, help="the address to listen on; any but loopback needs a token")
    parser.add_argument("--port", type=int, default=Access.port, help=f"0 picks a free one (default: {Access.port})")
    parser.add_argument("--token", help="a secret that every request must carry; best given as WHISK_TOKEN")


def access_from(args: argparse.Namespace) -> Access:
    return Access(args.host, args.port, args.token or None)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def check_site(request: web.Request, access: Access) -> None:
    """Refuse what a browser sends on behalf of another website."""
    # A site can point its own name at 127.0.0.1 and so share our origin. It cannot learn a token that way.
    if access.token is None and not is_loopback(_host_name(request.host)):
        raise web.HTTPForbidden(text="without a token this server answers only as localhost or 127.0.0.1")
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site == "same-origin":  # Still true behind a proxy that changes Host.
        return
    follows_link = request.method == "GET" and request.path == "/"
    foreign_origin = origin is not None and origin.partition("://")[2].lower() != request.host.lower()
    if foreign_origin or (site not in (None, "none") and not follows_link):
        raise web.HTTPForbidden(text="other websites may not use this server")


def check_token(request: web.Request, access: Access) -> None:
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    offered = bearer.strip() if scheme.lower() == "bearer" else request.cookies.get(_cookie_name(access), "")
    if access.token is not None and not _matches(offered, access.token):
        raise web.HTTPUnauthorized(
            text="this server needs its token: open /?token=TOKEN, or send Authorization: Bearer TOKEN",
            headers={"WWW-Authenticate": "Bearer"},
        )


def sign_in(request: web.Request, access: Access) -> web.Response:
    """Trade the token in the address for a cookie, which takes it out of the address bar."""
    response = web.Response(status=303, headers={"Location": "./"})
    if access.token is not None:
        if not _matches(request.query["token"].replace(" ", "+"), access.token):
            raise web.HTTPUnauthorized(text="that is not this server's token", headers={"WWW-Authenticate": "Bearer"})
        secure = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(_cookie_name(access), access.token, httponly=True, samesite="Strict", secure=secure)
    return response


def _cookie_name(access: Access) -> str:
    """Browsers share cookies between the ports of a host."""
    return f"whisk-token-{access.port}"


def _matches(offered: str, token: str) -> bool:
    return offered.isascii() and hmac.compare_digest(offered, token)


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
