"""Texts to vectors, by a sentence model in ONNX form."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from dnml.arrays import Singles
from dnml.errors import InputError

_NETWORKS = ("onnx/model.onnx", "model.onnx")
_USUAL_WINDOW = 128
"""Word pieces, for a model that does not say. Sentence models are seldom trained on more."""
_PIECES_PER_RUN = 1_024


class SentenceModel:
    def __init__(self, name: str, threads: int = 0, may_download: bool = True) -> None:
        """`name` is a folder, or a name on the Hugging Face hub, which is downloaded once."""
        try:
            import huggingface_hub  # noqa: F401
            import onnxruntime
            from tokenizers import Tokenizer
        except ImportError:
            raise InputError("A sentence model needs an extra. Install it: pip install 'dnml[embeddings]'") from None
        network, vocabulary = _file(name, may_download, *_NETWORKS), _file(name, may_download, "tokenizer.json")
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = threads, 4
        try:
            tokenizer = Tokenizer.from_file(vocabulary)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(network, settings, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise InputError(f"The sentence model {name} cannot be loaded: {error}") from None
        self._window = tokenizer.truncation.max_length if tokenizer.truncation else _USUAL_WINDOW
        self._pools_first = False
        with suppress(InputError):
            pooling = json.loads(_file(name, may_download, "1_Pooling/config.json").read_text("utf-8"))
            self._pools_first = bool(pooling.get("pooling_mode_cls_token"))

    def embed(self, texts: Sequence[str], on_done: Callable[[int, int], None] | None = None) -> tuple[Singles, int]:
        """A vector per text, zero for a blank, and how many texts were too long for one window.

        Those are cut into equal windows, whose vectors are averaged. Only windows of one length are run together,
        so nothing is padded.
        """
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        windows = [self._windows(text) for text in places]
        queue = sorted(((place, own) for place, row in enumerate(windows) for own in row), key=lambda w: len(w[1]))
        vectors = np.zeros((len(places), self._run(np.array(self._windows("a"))).shape[1]), np.float32)
        done = 0
        for length, group in groupby(queue, key=lambda window: len(window[1])):
            equal, step = list(group), max(1, _PIECES_PER_RUN // length)
            for first in range(0, len(equal), step):
                rows, pieces = zip(*equal[first : first + step], strict=True)
                np.add.at(vectors, list(rows), self._run(np.array(pieces)))
                done += len(rows)
                if on_done:
                    on_done(done, len(queue))
        return vectors[[places[text] for text in texts]], sum(len(windows[places[text]]) > 1 for text in texts)

    def _windows(self, text: str) -> list[Any]:
        whole, bare = (
            self._tokenizer.encode(text, add_special_tokens=marked, padding=None, truncation=None).ids
            for marked in (True, False)
        )
        if not bare:
            return []
        marks = len(whole) - len(bare)
        before = next(start for start in range(marks + 1) if whole[start : start + len(bare)] == bare)
        parts = np.array_split(bare, -(-len(bare) // (self._window - marks)))
        return [np.array([*whole[:before], *part, *whole[before + len(bare) :]], np.int32) for part in parts]

    def _run(self, pieces: Any) -> Singles:
        pieces = pieces.astype(np.int64)
        known = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": np.zeros_like(pieces)}
        wanted = [own.name for own in self._session.get_inputs()]
        if others := set(wanted) - set(known):
            raise InputError(f"This is not a sentence model: it asks for the input {min(others)}.")
        states = self._session.run(None, {name: known[name] for name in wanted})[0]
        return states if states.ndim == 2 else states[:, 0] if self._pools_first else states.mean(axis=1)


def _file(model: str, may_download: bool, *names: str) -> Path:
    """The first of these that the model has."""
    from huggingface_hub import hf_hub_download

    is_folder = Path(model).is_dir()
    for name in names:
        if not is_folder:
            with suppress(OSError, ValueError):
                return Path(hf_hub_download(model, name, local_files_only=not may_download))
        elif (path := Path(model) / name).is_file():
            return path
    if is_folder:
        raise InputError(f"The folder {model} has no {' or '.join(names)}. Give a sentence model in ONNX form.")
    if not may_download:
        raise InputError(
            f"The topics were fitted with the sentence model {model}, which is not on this computer. A saved model "
            f"downloads nothing: put that folder back, or run `hf download {model}`."
        )
    raise InputError(
        f"{model} is not a folder or a .npy file, and its {names[0]} could not be fetched from the Hugging Face hub. "
        "Check the name and the connection. The model must be in ONNX form, as Xenova/all-MiniLM-L6-v2 is."
    )
