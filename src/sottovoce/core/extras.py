"""Packages that the base install leaves out."""

from importlib.util import find_spec

from sottovoce.core.errors import SottovoceError


def require(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise SottovoceError(
                f"This needs the package {module}. In Sottovoce's folder, run: pip install '.[{extra}]'"
            )
