"""A BERT with random weights, in the hub's layout. It understands nothing, but takes the real code path."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH = 16
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "the", "kayak", "is", "red", "cat", "sleeps"]


def save_tiny_bert(folder, *, with_head=True):
    random = np.random.default_rng(0)
    rows = {"word": len(WORDS), "position": 512, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(size=(n, WIDTH)) for name, n in rows.items()
    }
    block = "encoder.layer.0"
    dense = ["attention.self.query", "attention.self.key", "attention.self.value"]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    layers = {f"{block}.{name}": WIDTH for name in dense}
    for name, outputs in (layers | ({"pooler.dense": WIDTH, "classifier": 1} if with_head else {})).items():
        weights |= {
            f"{name}.weight": random.normal(0, 0.1, (outputs, WIDTH)),
            f"{name}.bias": np.zeros(outputs),
        }
    for name in ("embeddings", f"{block}.attention.output", f"{block}.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}

    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2, "layer_norm_eps": 1e-12}
    vocabulary = {word: id for id, word in enumerate(WORDS)}
    pieces = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
        "model": {"type": "WordPiece", "vocab": vocabulary, **pieces},
    }
    folder.mkdir()
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
