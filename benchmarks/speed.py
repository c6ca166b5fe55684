"""Whole-process speed and memory of `whisk summarize`, beside the fastest peer. `--large` adds 5,000,000 comments."""

import sys
import tempfile

from benchmarks.harness import SHARED, WHISK, Run, against, comment_stream, fastest, print_table, run

USUAL, LARGE = 500_000, 5_000_000


def summarize(count: int, repeats: int = 3, env: dict[str, str] | None = None) -> Run:
    return fastest(WHISK, "summarize", comment_stream(count), "--format", "json", repeats=repeats, env=env)


def main() -> None:
    with tempfile.TemporaryDirectory() as empty:
        first = summarize(1000, repeats=1, env={"NUMBA_CACHE_DIR": empty})
    small = summarize(1000)
    # In turns, since a shared machine has slow and quick spells.
    turns = [
        (summarize(USUAL, 1), run(sys.executable, SHARED / "speed_peer.py", comment_stream(USUAL))) for _ in range(5)
    ]
    ours, peer = (sorted(runs, key=lambda each: each.seconds)[len(runs) // 2] for runs in zip(*turns, strict=True))
    ratio = peer.seconds / ours.seconds
    table = [
        ("500,000 comments, the peer", f"{peer.seconds:.2f} s, {USUAL / peer.seconds:,.0f} a second", ""),
        ("500,000 comments, whisk", f"{ours.seconds:.2f} s, {USUAL / ours.seconds:,.0f} a second", ""),
        ("Times the peer's speed", f"{ratio:.2f}", against(ratio, 4)),
        ("Peak memory on that run", f"{ours.megabytes:.0f} MB", against(ours.megabytes, 700, at_most=True)),
        ("1,000 comments", f"{small.seconds:.2f} s", against(small.seconds, 1.5, at_most=True)),
        ("The very first run, compiling", f"{first.seconds:.1f} s", against(first.seconds, 20, at_most=True)),
    ]
    if "--large" in sys.argv:
        large = summarize(LARGE, repeats=1)
        growth = large.seconds / LARGE / (ours.seconds / USUAL)
        table += [
            (
                "5,000,000 comments",
                f"{large.seconds:.1f} s, {growth:.2f} times the time a text",
                against(growth, 1.2, at_most=True),
            ),
            ("Peak memory on that run", f"{large.megabytes:.0f} MB", against(large.megabytes, 1000, at_most=True)),
        ]
    print_table(("What", "Result", "Target"), table)


if __name__ == "__main__":
    main()
