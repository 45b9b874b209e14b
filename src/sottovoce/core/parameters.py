"""A class's keyword-only arguments as parameters that users can set by name, as values or as text."""

import inspect
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from sottovoce.core.errors import InputError

_TRUTH = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
_ACCEPTED: dict[type, tuple[Any, str]] = {
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
    Path: (PathLike, "a path"),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    def parse(self, value: Any) -> Any:
        kind = self.annotation
        if typing.get_origin(kind) is Literal:
            if value not in typing.get_args(kind):
                raise self._refusal(value, f"one of {', '.join(typing.get_args(kind))}")
            return value
        if optional := typing.get_args(kind):
            kind = optional[0]
        if kind is bool:
            if str(value).lower() not in _TRUTH:
                raise self._refusal(value, "true or false")
            return _TRUTH[str(value).lower()]
        accepted, description = _ACCEPTED[kind]
        if isinstance(value, bool) or not isinstance(value, (str, accepted)):
            raise self._refusal(value, description)
        try:
            return Path(value).expanduser() if kind is Path else kind(value)
        except (ValueError, OverflowError):
            raise self._refusal(value, description) from None

    def _refusal(self, value: object, wanted: str) -> InputError:
        return InputError(f"{self.name} must be {wanted}, not {value!r}.")


def parameters_of(target: Callable[..., object]) -> dict[str, Parameter]:
    return {
        name: Parameter(name, parameter.annotation, parameter.default)
        for name, parameter in inspect.signature(target, eval_str=True).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }


def bind(owner: str, parameters: Mapping[str, Parameter], given: Mapping[str, object]) -> dict[str, Any]:
    """A value of the right type for every parameter."""
    for name in given:
        if name not in parameters:
            raise InputError(
                f"{owner} has no parameter {name!r}. It takes: {', '.join(parameters) or 'none'}."
            )
    for name, parameter in parameters.items():
        if parameter.required and name not in given:
            raise InputError(f"{owner} needs the parameter {name}. Give it with --param {name}=VALUE.")
    return {
        name: each.parse(given[name]) if name in given else each.default for name, each in parameters.items()
    }
