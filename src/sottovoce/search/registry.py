"""Every method by name."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from sottovoce.core.checks import valid_epsilon
from sottovoce.core.errors import InputError
from sottovoce.core.parameters import Parameter, bind, parameters_of
from sottovoce.mechanisms.base import Mechanism
from sottovoce.privacy.receipt import Guarantee
from sottovoce.search.method import Method, valid_probes
from sottovoce.search.word_level import WordLevel

DEFAULT_METHOD = "buckets"
_SHARED_OPTIONS = ("epsilon", "probes", "vectors")

log = logging.getLogger("sottovoce")


@dataclass(frozen=True)
class Entry:
    target: str
    """A Method or Mechanism class under the package, imported only when it is needed."""
    guarantee: Guarantee
    sends: str

    def load(self) -> Any:
        return resolve_name(f"sottovoce.{self.target}")

    @property
    def parameters(self) -> dict[str, Parameter]:
        target = self.load()
        return (parameters_of(WordLevel) if issubclass(target, Mechanism) else {}) | parameters_of(target)


METHODS = {
    "buckets": Entry(
        "search.buckets:Buckets", "pure", "a fixed set of unrelated words that holds one of yours"
    ),
    "cmp": Entry("mechanisms.cmp:Cmp", "metric", "copies with noise on each word's vector"),
    "none": Entry("search.controls:Unprotected", "none", "the true query (a control)"),
    "random": Entry("search.controls:Random", "pure", "probes unrelated to the query (a control)"),
}


def find_method(name: str) -> Entry:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


def create_method(name: str, given: Mapping[str, object]) -> Method:
    """Build a method from values or their spellings. A value of None means the default."""
    entry = find_method(name)
    parameters = entry.parameters
    given = {key: value for key, value in given.items() if value is not None}
    for option in _SHARED_OPTIONS:
        if option in given and option not in parameters:
            unused = bind(name, parameters_of(WordLevel), {option: given.pop(option)})
            valid_epsilon(unused["epsilon"])
            valid_probes(unused["probes"])
            log.warning("The method %s does not use %s.", name, option)
    values = bind(name, parameters, given)
    target = entry.load()
    if issubclass(target, Mechanism):
        shared = {option: values.pop(option) for option in parameters_of(WordLevel)}
        return WordLevel(name, target, values, **shared)
    method: Method = target(**values)
    return method
