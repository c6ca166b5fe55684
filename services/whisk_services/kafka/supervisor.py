"""`whisk run all`: each service in a process of its own, restarted when it dies."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence

log = logging.getLogger(__name__)

SUPERVISED = "_WHISK_SUPERVISED"
MISTAKE = 2  # the exit status for wrong settings, which a restart would not mend
_LONGEST_PAUSE_SECONDS = 30


def supervise(commands: Mapping[str, Sequence[str]]) -> int:
    def start(stage: str) -> subprocess.Popen[bytes]:
        started[stage] = time.monotonic()
        return subprocess.Popen(commands[stage], stdin=subprocess.PIPE, env=os.environ | {SUPERVISED: "1"})

    stopping = threading.Event()
    on_stop_request(stopping.set)
    started: dict[str, float] = {}
    pauses = dict.fromkeys(commands, 1.0)
    running = {stage: start(stage) for stage in commands}
    status = 0
    try:
        while not stopping.wait(0.2) and not status:
            for stage, process in running.items():
                lived = time.monotonic() - started[stage]
                if process.poll() == MISTAKE:
                    status = MISTAKE
                elif process.returncode is not None and lived >= pauses[stage]:
                    log.warning("the %s ended with status %d; starting it again", stage, process.returncode)
                    pauses[stage] = 1 if lived > 60 else min(2 * pauses[stage], _LONGEST_PAUSE_SECONDS)
                    process.communicate()
                    running[stage] = start(stage)
    finally:
        for process in running.values():
            process.terminate()
        for process in running.values():
            process.communicate()
    return status


def on_stop_request(stop: Callable[[], None]) -> None:
    """Call `stop`, in a thread, on SIGTERM, on SIGINT, or when our supervisor has been killed."""

    def follow_supervisor() -> None:
        os.read(0, 1)  # It holds the other end.
        stop()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: threading.Thread(target=stop, daemon=True).start())
    if os.environ.get(SUPERVISED):
        threading.Thread(target=follow_supervisor, name="whisk-supervisor", daemon=True).start()
