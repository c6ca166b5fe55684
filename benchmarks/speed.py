"""Whole-process speed and memory of `whisk summarize`, beside the fastest peer. `--large` adds 5,000,000 comments."""

import sys
import tempfile

from benchmarks.harness import SHARED, against, comment_stream, fastest, in_turns, print_table, run, summarizing

USUAL, LARGE = 500_000, 5_000_000


def main() -> None:
    few, usual = comment_stream(1000), comment_stream(USUAL)
    with tempfile.TemporaryDirectory() as empty:
        first = run(*summarizing(few), env={"NUMBA_CACHE_DIR": empty})
    small = fastest(*summarizing(few))
    ours, peer = in_turns([summarizing(usual), (sys.executable, SHARED / "speed_peer.py", usual)], repeats=9)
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
        large = run(*summarizing(comment_stream(LARGE)))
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
