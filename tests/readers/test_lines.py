import io
import random

import pytest

from whisk_services.readers import lines


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_the_same_wherever_the_blocks_are_cut(end, monkeypatch):
    monkeypatch.setattr(lines, "MAX_ROW_SIZE", 40)
    chance = random.Random(0)
    for _ in range(200):
        words = ["", "bus", "café 👍", "a\x0cb\u2028c", "bad \udcff", "x" * 90]
        text = "".join(chance.choice(words) + end for _ in range(12))
        data, size = text.encode(errors="surrogateescape"), chance.randint(2, 20)
        blocks = list(lines.line_blocks(data[at : at + size] for at in range(0, len(data), size)))
        expected = [lines.OVERLONG_LINE if len(line) > 40 else line for line in io.StringIO(text, newline="")]
        assert [line for block, _ in blocks for line in block] == expected
        for block, damaged in blocks:
            assert damaged == any("bad" in line or line == lines.OVERLONG_LINE for line in block)
