"""Model files from the Hugging Face hub, by way of the user's proxy if there is one."""

import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_DOWNLOAD = "import sys, huggingface_hub as hub; hub.hf_hub_download(*sys.argv[1:3], revision=sys.argv[3])"
_proxy: ContextVar[str | None] = ContextVar("proxy", default=None)

log = logging.getLogger("sottovoce")


@contextmanager
def downloads_through(proxy: str | None) -> Iterator[None]:
    token = _proxy.set(proxy)
    try:
        yield
    finally:
        _proxy.reset(token)


def proxy_is_chosen() -> bool:
    return bool(_proxy.get())


def model_file(model: str, name: str, revision: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # Asking the hub about a file that is already here would tell it when the user searches.
    cached = try_to_load_from_cache(model, name, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    if not (proxy := _proxy.get()):
        log.info("Downloading %s of %s, once.", name, model)
        return Path(hf_hub_download(model, name, revision=revision))
    log.info("Downloading %s of %s through the proxy, once.", name, model)
    # The hub's settings hold for a whole process, and this one may be somebody else's program.
    command = [sys.executable, "-P", "-c", _DOWNLOAD, model, name, revision]
    subprocess.run(command, env=_environment(proxy), input=b"", capture_output=True, check=True)
    if isinstance(cached := try_to_load_from_cache(model, name, revision=revision), str):
        return Path(cached)
    raise FileNotFoundError(name)


def _environment(proxy: str) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    return kept | {
        "ALL_PROXY": proxy.strip(),
        # Xet opens connections of its own, and a saved token would name the user.
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }
