"""`whisk models`: list and install NLTK's models, which only the presets and the nltk options need."""

import argparse
import io
import os
import socket

from whisk_core.tagging import INSTALL_COMMAND, MODELS, require
from whisk_schemas.errors import WhiskError

TIMEOUT_SECONDS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "install"), default="list")
    parser.add_argument("--folder", metavar="DIR", help="where to install; by default NLTK_DATA or NLTK's own folder")
    parser.add_argument("--index", metavar="URL", help="the index.xml of a mirror of NLTK's data server")


def run(args: argparse.Namespace) -> None:
    if args.action == "install":
        _install(args.folder or os.environ.get("NLTK_DATA", "").split(os.pathsep)[0] or None, args.index)
    for name, model in MODELS.items():
        print(f"{name:10} {'installed' if _installed(name) else 'missing':10} {model.purpose}")
    if not all(map(_installed, MODELS)):
        print(f"Get what is missing with: {INSTALL_COMMAND}")


def _installed(name: str) -> bool:
    try:
        require(name)
    except WhiskError:
        return False
    return True


def _install(folder: str | None, index: str | None) -> None:
    import nltk
    from nltk.downloader import Downloader

    if folder and (folder := os.path.abspath(os.path.expanduser(folder))) not in nltk.data.path:
        nltk.data.path[:] = [folder]
        print(f"Set NLTK_DATA={folder} for whisk to find the models there.")
    socket.setdefaulttimeout(TIMEOUT_SECONDS)  # NLTK sets none of its own
    downloader = Downloader(index, folder)
    for name, model in MODELS.items():
        if _installed(name):
            continue
        try:
            downloader.download(
                model.package, quiet=True, force=True, raise_on_error=True, print_error_to=io.StringIO()
            )
        except (OSError, ValueError, SyntaxError) as error:
            advice = f"without a network, copy NLTK's {model.package} package into {downloader.download_dir}"
            raise WhiskError(f"could not install the {name} model ({error}); {advice}") from None
