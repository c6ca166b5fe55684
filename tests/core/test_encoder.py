import pytest

from tests.core.invented import add, comments, engine_with, store
from whisk_core import summarize
from whisk_core.engine import Engine
from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text, Texts
from whisk_schemas.settings import Settings

ENCODER = "Xenova/all-MiniLM-L6-v2"


@pytest.mark.download
def test_a_stream_remembers_its_encoder():
    engine = engine_with(
        ["", *comments("bus", 8), " ".join(comments("trees", 12)), *comments("trees", 8)], encoder=ENCODER
    )
    engine.apply(Texts("s", [Text(text) for text in comments("bus", 3, seed=1)]))
    pieces = store({}, engine)
    with pytest.raises(WhiskError, match="was stored with the encoder 'Xenova"):
        Engine(Settings(), pieces)
    restored = Engine(engine.settings, pieces)
    add(restored, [])
    assert [theme.count for theme in restored.summary("s").themes] == [11, 9]


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(WhiskError, match=r"needs the files tokenizer\.json"):
        summarize(["Fix the bridge."], encoder=str(tmp_path))
