"""An optional ONNX sentence encoder, in place of the static table."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from whisk_core.text.table import unit
from whisk_core.threads import thread_count
from whisk_schemas.errors import WhiskError
from whisk_schemas.stages import Prepared

MOST_TOKENS = 256
_MODEL_FILES = ("onnx/model.onnx", "model.onnx")


class Encoder:
    """Mean pooling over a model's last layer, as sentence-transformers does."""

    def __init__(self, name: str) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            folder = Path(name) if Path(name).is_dir() else _download(name)
        except ImportError as error:
            raise WhiskError(
                f"--encoder needs {error.name}: install whisk with its extra, as in pip install '.[encoder]'"
            ) from None
        model = next((folder / each for each in _MODEL_FILES if (folder / each).exists()), None)
        if model is None or not (folder / "tokenizer.json").exists():
            raise WhiskError(f"the encoder {name!r} needs the files tokenizer.json and {' or '.join(_MODEL_FILES)}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer: Any = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    def encode(self, texts: list[str]) -> np.ndarray:
        encodings = self._tokenizer.encode_batch(
            [text[: 16 * MOST_TOKENS] for text in texts], padding=None, truncation=None
        )
        tokens = [
            ids if len(ids := each.ids) <= MOST_TOKENS else ids[: MOST_TOKENS - 1] + ids[-1:] for each in encodings
        ]
        lengths = np.array([len(each) for each in tokens])
        found: dict[int, np.ndarray] = {}
        # Texts of one length go together. That needs no padding, so a text's vector does not depend on its batch.
        for length in np.unique(lengths).tolist():
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, len(alike) * length // 2048 + 1):
                ids = np.array([tokens[row] for row in rows], np.int64)
                feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
                output = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
                found.update(zip(rows.tolist(), output.mean(axis=1) if output.ndim == 3 else output, strict=True))
        return unit(np.array([found[row] for row in range(len(texts))])).astype(np.float16)


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=["tokenizer.json", *_MODEL_FILES, "*/model.onnx_data"]))
    except (OSError, ValueError) as error:
        raise WhiskError(
            f"the encoder {name!r} is no folder, and Hugging Face did not give it: {str(error).splitlines()[0]}"
        ) from None


load_encoder = cache(Encoder)


def encode_passages(prepared: Prepared, name: str) -> np.ndarray:
    owners = np.repeat(np.arange(len(prepared.content)), np.diff(prepared.passage_ends)).tolist()
    texts = prepared.batch.texts
    passages = [
        texts[owner].text[start:end] for owner, (start, end) in zip(owners, prepared.spans.tolist(), strict=True)
    ]
    return load_encoder(name).encode(passages) if passages else np.zeros((0, 0), np.float16)
