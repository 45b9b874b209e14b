"""Transformers and their tokenisers, by hub name or folder. These need the models extra."""

from functools import cache
from typing import Any

from sottovoce.core.extras import require
from sottovoce.language.models import local_first


def fresh_pretrained(name: str, kind: str, **options: object) -> tuple[Any, Any]:
    """`kind` names an Auto class. The hub is asked only if the model is not here yet."""
    require("models", "torch", "transformers")
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]

    def load(local: bool) -> tuple[Any, Any]:
        model = getattr(transformers, kind).from_pretrained(name, local_files_only=local, **options)
        return transformers.AutoTokenizer.from_pretrained(name, local_files_only=local), model.float()

    loaded: tuple[Any, Any] = local_first(name, load)
    return loaded


@cache
def load_pretrained(name: str, kind: str, attention: str | None = None) -> tuple[Any, Any]:
    """A frozen model that all callers share."""
    tokenizer, model = fresh_pretrained(name, kind, attn_implementation=attention)
    return tokenizer, model.eval().requires_grad_(False)
