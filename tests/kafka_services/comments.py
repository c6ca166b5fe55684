"""Invented comments on a few subjects, as many as wanted."""

import json
import random

from whisk_schemas.inputs import Text

SUBJECTS = [
    (
        "The night bus|The last bus|Our bus service|The bus timetable",
        "is late|gets cancelled|leaves passengers waiting",
    ),
    ("Rubbish collection|The recycling bin|Litter|Food waste", "is overflowing|attracts rats|is never collected"),
    (
        "The library|The reading room|Borrowing books|The librarian",
        "helps children read|must stay open|needs new books",
    ),
    ("Rent|Housing|A small flat|The landlord's deposit", "is unaffordable|costs tenants too much|keeps rising"),
    ("The river|Flood water|The storm drain|Heavy rain", "floods the cellars|bursts the banks|needs a flood barrier"),
    (
        "The clinic|The doctor's surgery|The hospital|The dentist",
        "has no appointments|turns patients away|needs nurses",
    ),
]
ENDINGS = [
    "this year",
    "every week",
    "in the north",
    "again",
    "as usual",
    "since spring",
    "in my view",
    "most days",
    "around here",
]


def comments(count, seed=0, first=0):
    chance = random.Random(seed)

    def sentence(subject):
        start, middle = (chance.choice(part.split("|")) for part in subject)
        return f"{start} {middle} {chance.choice(ENDINGS)}."

    subjects = chance.choices(SUBJECTS, k=count)
    return [Text(f"{sentence(each)} {sentence(each)}", f"c{number}") for number, each in enumerate(subjects, first)]


def json_lines(texts, **fields):
    return "".join(json.dumps({"id": text.id, "text": text.text, **fields}) + "\n" for text in texts)
