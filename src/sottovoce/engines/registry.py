"""From a user's description of an engine to the engine."""

from pathlib import Path

from sottovoce.engines.base import Engine


def open_engine(spec: str | Path | Engine) -> Engine:
    if isinstance(spec, Engine):
        return spec
    from sottovoce.engines.embedded import EmbeddedEngine

    return EmbeddedEngine(Path(spec).expanduser())
