"""Text classifiers, which serve as attackers and as the downstream task."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from sottovoce.core.extras import require
from sottovoce.core.progress import track
from sottovoce.core.types import Ints
from sottovoce.rewrite.pretrained import fresh_pretrained

Predictor = Callable[[Any], Ints]

_HASHED_TERMS = 2**18
_TOKEN = r"\w+(?:'\w+)?|[^\w\s]"
_LAYOUT_WEIGHT = 0.3


class Learner(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def folds(self) -> tuple[int, int]:
        """Into how many parts the texts are split, and how many of those are tested in turn."""

    def features(self, texts: Sequence[str]) -> Any:
        """One row for each text, which depends on that text alone."""

    def fit(self, features: Any, classes: Ints) -> Predictor: ...


class Linear:
    description = "a linear SVM on TF-IDF of words, word pairs and punctuation, and on length (5 folds)"
    folds = (5, 5)

    def features(self, texts: Sequence[str]) -> Any:
        require("methods", "sklearn")
        from scipy import sparse
        from sklearn.feature_extraction.text import HashingVectorizer

        counts = partial(HashingVectorizer, alternate_sign=False, norm=None)
        terms = counts(n_features=_HASHED_TERMS, token_pattern=_TOKEN, ngram_range=(1, 2)).transform(texts)
        return sparse.hstack([terms, counts(n_features=1024, analyzer=_layout).transform(texts)], "csr")

    def fit(self, features: Any, classes: Ints) -> Predictor:
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.svm import LinearSVC

        seen = np.flatnonzero(features[:, :_HASHED_TERMS].getnnz(axis=0))
        seen = seen if len(seen) else np.arange(1)
        weigh = partial(_weighted, seen, TfidfTransformer(sublinear_tf=True).fit(features[:, seen]))
        with warnings.catch_warnings(action="ignore"):
            model = LinearSVC(class_weight="balanced", tol=1e-2, random_state=0).fit(weigh(features), classes)
        return lambda unseen: np.asarray(model.predict(weigh(unseen)))


def _weighted(seen: Ints, tf_idf: Any, features: Any) -> Any:
    from scipy import sparse

    layout = features[:, _HASHED_TERMS:] * _LAYOUT_WEIGHT
    return sparse.hstack([tf_idf.transform(features[:, seen]), layout], "csr")


def _layout(text: str) -> list[str]:
    """Rewriting leaves these in the open, so an attacker who knows the method uses them."""
    words, lines = math.log2(1 + len(text.split())), math.log2(1 + text.count("\n"))
    return [f"words {round(4 * words)}", f"lines {round(2 * lines)}"]


@dataclass(frozen=True)
class FineTuned:
    model: str
    epochs: int = 1
    rate: float = 2e-5
    batch: int = 16
    max_tokens: int = 512
    folds = (10, 1)

    @property
    def description(self) -> str:
        return f"{self.model}, fine-tuned for {self.epochs} epoch at rate {self.rate:g} (90/10 split)"

    def features(self, texts: Sequence[str]) -> Any:
        return np.array([text.encode(errors="replace").decode() for text in texts], object)

    def fit(self, features: Any, classes: Ints) -> Predictor:
        require("models", "torch")
        import torch

        torch.manual_seed(0)
        tokenizer, model = fresh_pretrained(
            self.model,
            "AutoModelForSequenceClassification",
            num_labels=int(classes.max()) + 1,
            ignore_mismatched_sizes=True,
        )
        model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")

        def logits(texts: Any) -> Any:
            inputs = tokenizer(
                list(texts), padding=True, truncation=True, max_length=self.max_tokens, return_tensors="pt"
            )
            return model(**inputs.to(model.device)).logits.cpu()

        optimiser, targets = torch.optim.AdamW(model.parameters(), self.rate), torch.as_tensor(classes)
        steps = [rows for _ in range(self.epochs) for rows in torch.randperm(len(classes)).split(self.batch)]  # type: ignore[no-untyped-call]
        model.train()
        for rows in track(steps, "Fine-tuning", len(steps)):
            loss: Any = torch.nn.functional.cross_entropy(logits(features[rows.tolist()]), targets[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        model.eval()

        def predict(unseen: Any) -> Ints:
            with torch.inference_mode():
                parts = [logits(unseen[at : at + self.batch]) for at in range(0, len(unseen), self.batch)]
            return np.asarray(torch.cat(parts).argmax(dim=1).numpy())

        return predict
