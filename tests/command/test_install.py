"""The built wheel, away from the checkout."""

import json
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
OFFLINE = """
import sys
NETWORK = ("socket.connect", "socket.getaddrinfo")
sys.addaudithook(lambda event, _: sys.exit(f"network used: {event}") if event in NETWORK else None)
from whisk_services.cli.main import main
assert "unpacked" in main.__code__.co_filename
sys.exit(main())
"""


def test_the_wheel_is_whole_and_runs_offline_with_an_empty_home(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("whisk_stream-*-py3-none-any.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "unpacked")
    (tmp_path / "home").mkdir()

    def whisk(*arguments):
        # -S leaves out the editable install, so only the wheel's files can be found.
        environment = {
            "HOME": str(tmp_path / "home"),
            "PYTHONPATH": f"{tmp_path / 'unpacked'}:{sysconfig.get_path('purelib')}",
        }
        command = [sys.executable, "-S", "-c", OFFLINE, "summarize", ROOT / "examples/town-plan.csv", *arguments]
        return subprocess.run(
            command, cwd=tmp_path / "home", env=environment, capture_output=True, text=True, check=True
        )

    first, second = whisk("--format", "json"), whisk("--format", "html")
    assert json.loads(first.stdout)["counts"]["received"] == 288
    assert ("compiling" in first.stderr, "compiling" in second.stderr) == (True, False)
    assert "<script" in second.stdout
