"""Invented comments for tests, and a way to drive the engine with them."""

import random

from whisk_core.engine import Engine
from whisk_schemas.inputs import Text, Texts, Tick
from whisk_schemas.settings import make_settings

SUBJECTS = {
    "bus": (
        ["The bus", "Our night bus", "The morning bus service", "The bus to the station", "Every bus on this route"],
        [
            "is late for passengers",
            "skips the bus stop",
            "has a rude driver",
            "needs a better timetable",
            "has high fares",
        ],
    ),
    "bins": (
        ["The rubbish bins", "Our recycling bins", "The garbage bins", "Waste bins", "The trash bins outside"],
        [
            "are never emptied",
            "overflow with litter",
            "smell of rotting waste",
            "miss their collection",
            "spill garbage",
        ],
    ),
    "trees": (
        ["The oak trees", "Old trees in the wood", "The maple trees", "Young trees", "Trees by the forest"],
        [
            "need their branches pruned",
            "were felled for timber",
            "lose their leaves",
            "have dying roots",
            "need planting",
        ],
    ),
    "ferry": (
        ["The ferry", "The island ferry", "Our ferry boat", "The harbour ferry", "The last ferry"],
        ["cannot sail in a storm", "leaks sea water", "waits at the dock", "needs a new captain", "rocks on the waves"],
    ),
    "library": (
        ["The library", "Our public library", "The town library", "The reading library", "The small library"],
        ["has too few books", "needs a librarian", "lends old novels", "has empty book shelves", "helps readers study"],
    ),
}
ASIDES = ["", " again", " these days", " as usual", " this year", " lately", " in winter", " on Mondays", " sadly"]
LETTER = (
    "I am writing to ask the council to protect the swimming pool on Bath Road. Children learn to swim there, "
    "pensioners exercise there every morning, and the diving club has trained three champions in its deep end."
)


def comments(subject, count, seed=0):
    starts, ends = SUBJECTS[subject]
    every = [f"{start} {end}{aside}." for start in starts for end in ends for aside in ASIDES]
    return random.Random(seed).sample(every, count)


def mixture(count, seed=0):
    """Texts of every sort: subjects, long texts, copies, blanks, filler, repeated and missing ids, and times."""
    chance = random.Random(seed)
    pool = [text for subject in SUBJECTS for text in comments(subject, 200, seed)]

    def words():
        kind = chance.random()
        if kind < 0.1:
            return chance.choice(
                ["", "Yep.", "[deleted]", "👍", LETTER, f"{LETTER}\nSincerely,\nResident {chance.random()}"]
            )
        if kind < 0.2:
            return " ".join(chance.sample(pool, 12))
        return f"{chance.choice(pool)} See case {chance.randrange(count)}." if kind < 0.8 else chance.choice(pool)

    return [
        Text(words(), chance.choice([None, str(chance.randrange(count)), f"é{i}"]), time=chance.choice([None, 1e9 + i]))
        for i in range(count)
    ]


def engine_with(texts, **settings):
    engine = Engine(make_settings(**settings))
    add(engine, texts)
    return engine


def add(engine, texts, **fields):
    engine.apply(Texts("s", [Text(text) if isinstance(text, str) else text for text in texts], **fields))
    return engine.apply(Tick("s"))


def themes_by_id(engine):
    assigned = engine.clusterer.assignments("s")
    return dict(zip(engine.clusterer.ids("s", assigned.seqs), assigned.themes.tolist(), strict=True))


def members(engine):
    """The partition, whatever its ids."""
    groups = {}
    for text_id, theme in themes_by_id(engine).items():
        groups.setdefault(theme, set()).add(text_id)
    return {frozenset(group) for group in groups.values()}


def store(pieces, engine):
    pieces.update(engine.changed_pieces())
    for key in [key for key, piece in pieces.items() if piece is None]:
        del pieces[key]
    return pieces
