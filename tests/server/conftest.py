import re

import pytest

from tests.server.live import Server, comments


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """Shared by the tests that need no restart. Each uses a stream of its own."""
    running = Server(tmp_path_factory.mktemp("shared") / "data")
    yield running
    assert running.stop() == 0
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def name(request):
    return re.sub(r"\W+", "-", request.node.name)


@pytest.fixture
def stream(server, name):
    """A stream with 60 comments on three topics."""
    server.post(name, comments())
    return name


@pytest.fixture
def start(tmp_path):
    """Starts servers, one after another, on the same folder."""
    started = []

    def start(*flags, env=None):
        started.append(Server(tmp_path / "data", *flags, env=env))
        return started[-1]

    yield start
    for running in started:
        running.kill()
