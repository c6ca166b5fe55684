"""Loads a sequence-to-sequence model into CTranslate2. Its own converter needs PyTorch; T5's weights do not."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np

from whisk_core.threads import thread_count
from whisk_schemas.errors import WhiskError


class _Config(msgspec.Struct):
    model_type: str
    num_layers: int = 0
    num_decoder_layers: int | None = None
    num_heads: int = 0
    feed_forward_proj: str = "relu"
    relative_attention_max_distance: int = 128
    tie_word_embeddings: bool = True
    scale_decoder_outputs: bool | None = None


@dataclass(frozen=True)
class Model:
    tokenizer: Any
    translator: Any


@cache
def load_model(name: str) -> Model:
    """A T5 model, such as FLAN-T5, by its Hugging Face name or its folder."""
    try:
        import ctranslate2
        from huggingface_hub import hf_hub_download
    except ImportError:
        raise WhiskError("generated sentences need an extra: pip install '.[abstractive]'") from None
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    local = Path(name).is_dir() or Path(name).is_absolute() or name.startswith(".")

    def file(part: str) -> Path:
        return Path(name, part) if local else Path(hf_hub_download(name, part))

    try:
        config = msgspec.json.decode(file("config.json").read_bytes(), type=_Config)
        if config.model_type != "t5":
            raise ValueError(f"it is a {config.model_type} model, and only T5 models are supported")
        tokenizer = Tokenizer.from_file(str(file("tokenizer.json"))).compile()
        spec = _specify(config, load_file(file("model.safetensors")), tokenizer)
    except Exception as error:  # the hub, the tokenizer and safetensors share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise WhiskError(f"cannot load the generator {name!r}: {cause}") from error
    with TemporaryDirectory() as converted:
        spec.save(converted)
        return Model(tokenizer, ctranslate2.Translator(converted, inter_threads=thread_count(), intra_threads=1))


def _specify(config: _Config, weights: dict[str, np.ndarray], tokenizer: Any) -> Any:
    from ctranslate2.specs import TransformerSpec
    from ctranslate2.specs.common_spec import Activation

    gated = config.feed_forward_proj == "gated-gelu"
    spec = TransformerSpec.from_config(
        (config.num_layers, config.num_decoder_layers or config.num_layers),
        config.num_heads,
        pre_norm=True,
        activation=Activation.GELUTanh if gated else Activation.RELU,
        ffn_glu=gated,
        relative_attention_bias=True,
        rms_norm=True,
    )
    embeddings = weights["shared.weight"]
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = embeddings
    spec.decoder.projection.weight = weights.get("lm_head.weight", embeddings)
    if config.tie_word_embeddings if config.scale_decoder_outputs is None else config.scale_decoder_outputs:
        spec.decoder.scale_outputs = embeddings.shape[1] ** -0.5
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = False
        stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
        bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for number, layer in enumerate(stack.layer):
            layer.self_attention.relative_attention_bias = bias
            layer.self_attention.relative_attention_max_distance = np.int32(config.relative_attention_max_distance)
            _fill_layer(layer, f"{side}.block.{number}.layer", weights, gated)

    tokens = [tokenizer.id_to_token(i) or f"<unused_{i}>" for i in range(len(embeddings))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.optimize(quantization="int8")
    return spec


def _fill_layer(layer: Any, prefix: str, weights: dict[str, np.ndarray], gated: bool) -> None:
    """CTranslate2 stacks the matrices that share an input."""
    parts = [(layer.self_attention, "SelfAttention", ["qkv", "o"])]
    if hasattr(layer, "attention"):
        parts.append((layer.attention, "EncDecAttention", ["q", "kv", "o"]))
    for place, (attention, name, stacks) in enumerate(parts):
        attention.queries_scale = 1.0
        attention.layer_norm.gamma = weights[f"{prefix}.{place}.layer_norm.weight"]
        for linear, letters in zip(attention.linear, stacks, strict=True):
            linear.weight = np.concatenate([weights[f"{prefix}.{place}.{name}.{each}.weight"] for each in letters])
    last = f"{prefix}.{len(parts)}"
    layer.ffn.layer_norm.gamma = weights[f"{last}.layer_norm.weight"]
    inputs = {"linear_0": "wi_0", "linear_0_noact": "wi_1"} if gated else {"linear_0": "wi"}
    for own, theirs in {**inputs, "linear_1": "wo"}.items():
        getattr(layer.ffn, own).weight = weights[f"{last}.DenseReluDense.{theirs}.weight"]
