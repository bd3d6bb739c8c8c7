"""A BERT or XLM-R model as the hub stores it, to the 8-bit form that CTranslate2 runs. It needs no torch."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from ctranslate2.specs import common_spec, transformer_spec
from filelock import FileLock
from safetensors import SafetensorError
from safetensors.numpy import load_file

from memflush.errors import InputError
from memflush.models.encoders.network import HEAD, SOURCE_FILES
from memflush.models.encoders.tokenizing import SENTENCEPIECE, VOCABULARY

Weights = dict[str, np.ndarray]

# The two layers that turn a cross-encoder's first token into its score, by architecture.
_HEADS = {"bert": ("pooler.dense", "classifier"), "xlm-roberta": ("classifier.dense", "classifier.out_proj")}


@contextmanager
def staging_for(target: Path) -> Iterator[Path]:
    """A folder to work in, which one process has at a time. What a killed one left there is reused."""
    staging = target.with_name(f"{target.name}.part")
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f"{target.name}.lock")):
        staging.mkdir(exist_ok=True)
        yield staging
        shutil.rmtree(staging)


def convert(source: Path, target: Path, staging: Path) -> None:
    """Make `target` appear whole, or not at all."""
    tokenizer = SENTENCEPIECE if (source / SENTENCEPIECE).is_file() else VOCABULARY
    if missing := [name for name in (*SOURCE_FILES, tokenizer) if not (source / name).is_file()]:
        raise InputError(f"{source} is not a model folder: it has no {' and no '.join(missing)}.")
    converted = staging / "converted"
    converted.mkdir(exist_ok=True)
    try:
        config = orjson.loads((source / "config.json").read_bytes())
        if config["model_type"] not in _HEADS:
            raise ValueError(f"its type is {config['model_type']}, and only BERT and XLM-R can be run")
        weights = {
            name.removeprefix("bert.").removeprefix("roberta."): tensor.astype(np.float32, copy=False)
            for name, tensor in load_file(source / "model.safetensors").items()
        }
        _save_head(weights, _HEADS[config["model_type"]], converted / HEAD)
        _save_encoder(weights, config, converted)
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError(f"The model in {source} cannot be used: {error}") from error
    shutil.copyfile(source / tokenizer, converted / tokenizer)
    converted.rename(target)


def _save_head(weights: Weights, layers: tuple[str, str], path: Path) -> None:
    if f"{layers[1]}.weight" in weights:
        np.savez(path, *(tensor for layer in layers for tensor in _layer(weights, layer)))


def _save_encoder(weights: Weights, config: dict[str, Any], folder: Path) -> None:
    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    words, segments = encoder.embeddings
    words.weight = weights["embeddings.word_embeddings.weight"]
    segments.weight = weights["embeddings.token_type_embeddings.weight"]
    # XLM-R counts positions from the id after that of its padding.
    unused = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"][unused:]
    _fill_norm(encoder.layernorm_embedding, weights, "embeddings.LayerNorm")
    for number, block in enumerate(encoder.layer):
        _fill_block(block, weights, f"encoder.layer.{number}")

    model = transformer_spec.TransformerEncoderModelSpec(encoder)
    # It is given ids and never tokens, but insists on a vocabulary of the right size.
    model.register_vocabulary([str(id_) for id_ in range(len(words.weight))])
    model.config.unk_token = "0"
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))


def _fill_block(block: Any, weights: Weights, name: str) -> None:
    attention, feed_forward = block.self_attention, block.ffn
    fused, output = attention.linear
    projections = [_layer(weights, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
    fused.weight = np.concatenate([matrix for matrix, _ in projections])
    fused.bias = np.concatenate([bias for _, bias in projections])
    for linear, part in [
        (output, "attention.output"),
        (feed_forward.linear_0, "intermediate"),
        (feed_forward.linear_1, "output"),
    ]:
        linear.weight, linear.bias = _layer(weights, f"{name}.{part}.dense")
    _fill_norm(attention.layer_norm, weights, f"{name}.attention.output.LayerNorm")
    _fill_norm(feed_forward.layer_norm, weights, f"{name}.output.LayerNorm")


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = _layer(weights, name)


def _layer(weights: Weights, name: str) -> tuple[np.ndarray, np.ndarray]:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]
