"""BERT's forward pass in NumPy, over the published weights. No PyTorch, no conversion."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import BertWordPieceTokenizer

Matrix = NDArray[np.float32]

_LONGEST = 128


class Word(NamedTuple):
    start: int
    end: int
    person: float  # the chance that it is part of a person's name
    place: float
    entity: float  # the chance that it is part of any name


class Tagger:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._person = [config["label2id"][label] for label in ("B-PER", "I-PER")]
        self._place = [config["label2id"][label] for label in ("B-LOC", "I-LOC")]
        self._outside = config["label2id"]["O"]
        self._weights = _Weights(folder / "model.safetensors")
        self._tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=False)
        self._tokenizer.enable_truncation(_LONGEST)

    def tag(self, passages: list[str]) -> list[list[Word]]:
        """The words of each passage. The model labels a word by its first piece."""
        encodings = [self._tokenizer.encode(passage) for passage in passages]
        chances = self._forward([encoding.ids for encoding in encodings])
        tagged, row = [], 0
        for encoding in encodings:
            words: dict[int, Word] = {}
            for number, (start, end) in zip(encoding.word_ids, encoding.offsets, strict=True):
                if number in words:
                    words[number] = words[number]._replace(end=end)
                elif number is not None:
                    person, place = (float(chances[row, labels].sum()) for labels in (self._person, self._place))
                    words[number] = Word(start, end, person, place, 1 - float(chances[row, self._outside]))
                row += 1
            tagged.append(list(words.values()))
        return tagged

    def _forward(self, sequences: list[list[int]]) -> Matrix:
        """All passages' tokens are rows of one matrix, with no padding; only attention keeps them apart."""
        table = "bert.embeddings.{}_embeddings.weight".format
        x = self._weights[table("word")][np.concatenate(sequences)] + self._weights[table("token_type")][0]
        x += self._weights[table("position")][np.concatenate([np.arange(len(ids)) for ids in sequences])]
        x = self._normed(x, "bert.embeddings")
        ends = np.cumsum([len(ids) for ids in sequences]).tolist()
        for number in range(self._layers):
            layer = f"bert.encoder.layer.{number}"
            attended = self._attention(x, f"{layer}.attention.self", ends)
            x = self._normed(x + self._dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            wide = _gelu(self._dense(x, f"{layer}.intermediate.dense"))
            x = self._normed(x + self._dense(wide, f"{layer}.output.dense"), f"{layer}.output")
        return _softmax(self._dense(x, "classifier"))

    def _attention(self, x: Matrix, name: str, ends: list[int]) -> Matrix:
        query, key, value = (
            self._dense(x, f"{name}.{part}").reshape(len(x), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        query *= query.shape[-1] ** -0.5
        attended = np.empty_like(x)
        for start, end in zip([0, *ends], ends, strict=False):
            shares = _softmax(query[:, start:end] @ key[:, start:end].swapaxes(1, 2))
            attended[start:end] = (shares @ value[:, start:end]).swapaxes(0, 1).reshape(end - start, -1)
        return attended

    def _dense(self, x: Matrix, name: str) -> Matrix:
        out: Matrix = x @ self._weights[f"{name}.weight"].T
        out += self._weights[f"{name}.bias"]
        return out

    def _normed(self, x: Matrix, name: str) -> Matrix:
        x -= x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + 1e-12)
        x *= self._weights[f"{name}.LayerNorm.weight"]
        x += self._weights[f"{name}.LayerNorm.bias"]
        return x


def _gelu(x: Matrix) -> Matrix:
    """The usual tanh form: NumPy has no erf."""
    gate: Matrix = np.tanh(x * (0.7978846 + 0.0356774 * x * x))
    gate += 1
    gate *= x
    gate *= 0.5
    return gate


def _softmax(x: Matrix) -> Matrix:
    shares: Matrix = np.exp(x - x.max(-1, keepdims=True))
    shares /= shares.sum(-1, keepdims=True)
    return shares


class _Weights:
    """A safetensors file is a JSON index and raw arrays. Each is read when it is used, to save memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            self._index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._body = file.tell()
        if self._body + max(one.get("data_offsets", (0, 0))[1] for one in self._index.values()) > path.stat().st_size:
            raise EOFError(path)

    def __getitem__(self, name: str) -> Matrix:
        (start, end), shape = self._index[name]["data_offsets"], tuple(self._index[name]["shape"])
        if "word_embeddings" in name:  # of which few rows are wanted
            return np.asarray(np.memmap(self._path, np.float32, "r", self._body + start, shape))
        return np.fromfile(self._path, np.float32, (end - start) // 4, offset=self._body + start).reshape(shape)
