"""The manual's commands, Python and links, as they are written."""

import argparse
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

from whisk_services.cli.main import COMMANDS, main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
ON_FILES = ["README.md", "docs/getting-started.md", "docs/inputs.md", "docs/methods.md"]  # the rest need servers
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^(?:\$ |.*&& \.venv/bin/)?whisk (?!serve)(?!.*# needs:)(.*)", re.MULTILINE)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ON_FILES)
def test_commands_and_python_run_in_the_order_given(page, tmp_path, monkeypatch, capfd):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    ran = 0
    for language, block in _BLOCK.findall(text_of(page)):
        if language == "python":
            exec(block, {})
            assert capfd.readouterr().out or "print(" not in block, block
        for command in _COMMAND.findall(block):
            status = main(shlex.split(command.partition(" > ")[0], comments=True))
            printed = capfd.readouterr()
            assert status == 0 and (printed.out or "--output" in command), (command, printed.err)
            assert "has no effect" not in printed.err
            assert set(re.findall(r"^whisk: .*", block, re.MULTILINE)) <= set(printed.err.splitlines())
            ran += 1
    assert ran


def flags_of(parser):
    for action in parser._actions:
        yield from action.option_strings
        for inner in action.choices.values() if isinstance(action, argparse._SubParsersAction) else ():
            yield from flags_of(inner)


@pytest.mark.parametrize("page", ON_FILES)
def test_every_flag_exists(page):
    known = {"--no-"}
    for name in COMMANDS:
        import_module(f"whisk_services.cli.{name}").add_arguments(parser := argparse.ArgumentParser())
        known.update(flags_of(parser))
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text_of(page))) <= known


def anchors(page):
    headings = re.findall(r"^#+ (.*)", _BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", _BLOCK.sub("", text_of(page))):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"
