"""Plugs cross-encoder/ms-marco-MiniLM-L6-v2 in as the reranker. docs/library.md gives its measured effect.

Usage: python cross_encoder.py INDEX_DIR TASK
Needs: pip install numpy safetensors "tokenizers>=1" huggingface_hub

The model is a six-layer BERT, so NumPy can run it without PyTorch. The first run downloads it (91 MB).
"""

import json
import sys
from functools import partial
from pathlib import Path

import asf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
Array = NDArray[np.float32]


class CrossEncoder:
    """Scores the first `depth` texts, which are the best by recall, and puts the rest behind them."""

    def __init__(self, depth: int = 20, max_tokens: int = 256) -> None:
        download = partial(hf_hub_download, MODEL)
        self.depth = depth
        self.config = json.loads(Path(download("config.json")).read_text())
        self.weights = load_file(download("model.safetensors"))
        tokenizer = Tokenizer.from_file(download("tokenizer.json"))
        tokenizer.truncation = Truncation(max_length=max_tokens)
        self.tokenizer = tokenizer.compile()

    def __call__(self, task: str, texts: list[str]) -> list[float]:
        scores = [self.score(task, text) for text in texts[: self.depth]]
        return scores + [min(scores) - 1] * (len(texts) - len(scores))

    def score(self, task: str, text: str) -> float:
        pair = self.tokenizer.encode((task, text))
        rows = {"word": pair.ids, "token_type": pair.type_ids, "position": list(range(len(pair.ids)))}
        x = np.sum([self.weights[f"bert.embeddings.{kind}_embeddings.weight"][at] for kind, at in rows.items()], axis=0)
        x = self.normalize("bert.embeddings", x)
        for number in range(self.config["num_hidden_layers"]):
            layer = f"bert.encoder.layer.{number}"
            attended = self.linear(f"{layer}.attention.output.dense", self.attend(f"{layer}.attention.self", x))
            x = self.normalize(f"{layer}.attention.output", x + attended)
            expanded = gelu(self.linear(f"{layer}.intermediate.dense", x))
            x = self.normalize(f"{layer}.output", x + self.linear(f"{layer}.output.dense", expanded))
        return float(self.linear("classifier", np.tanh(self.linear("bert.pooler.dense", x[0])))[0])

    def attend(self, name: str, x: Array) -> Array:
        shape = (len(x), self.config["num_attention_heads"], -1)
        q, k, v = (self.linear(f"{name}.{part}", x).reshape(shape).swapaxes(0, 1) for part in ("query", "key", "value"))
        logits = q @ k.swapaxes(1, 2) * q.shape[-1] ** -0.5
        shares = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return np.asarray(shares @ v / shares.sum(axis=-1, keepdims=True)).swapaxes(0, 1).reshape(x.shape)

    def linear(self, name: str, x: Array) -> Array:
        return np.asarray(x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"])

    def normalize(self, name: str, x: Array) -> Array:
        x = (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-12)
        return np.asarray(x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"])


def gelu(x: Array) -> Array:
    """The usual approximation, as NumPy has no error function."""
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x))))


if __name__ == "__main__":
    index_dir, task = sys.argv[1:]
    for ranked in asf.Router(index_dir, reranker=CrossEncoder()).find(task).ranking:
        print(f"{ranked['score']:6.2f} {ranked['id']}")
