"""Invented texts for the rankers' tests."""

import json
import random

import pytest

from whisk_services.cli.main import main

SUBJECTS = {
    "bus": ["night bus", "bus timetable", "bus fare", "bus driver", "bus shelter"],
    "library": ["library books", "library reading room", "library catalogue", "library loan desk", "library shelves"],
}
REMARKS = {
    "bus": ["makes commuters late", "leaves passengers waiting", "ruins the station route", "delays every journey"],
    "library": ["helps children study", "brings readers novels", "gives students quiet", "supports school homework"],
}


@pytest.fixture(scope="session")
def comments():
    chance = random.Random(0)

    def comment(number):
        kind = ("bus", "library")[number % 2]
        sentences = [f"The {chance.choice(SUBJECTS[kind])} {chance.choice(REMARKS[kind])}." for _ in range(2)]
        return {"id": f"c{number}", "text": " ".join(sentences), "time": 1e9 - number * 3600, "kind": kind}

    return [comment(number) for number in range(60)]


@pytest.fixture
def write(tmp_path):
    def write_rows(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write_rows


@pytest.fixture
def whisk(capfd, caplog):
    """Runs the command in this process, and gives what it printed or, if it failed as expected, its message."""

    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status, caplog.text
        printed = capfd.readouterr()
        return printed.out if status == 0 else printed.err + caplog.text

    return run
