"""Checks on numbers that users supply."""

from numbers import Integral, Real

from sottovoce.core.errors import InputError

MIN_EPSILON = 1e-6
MAX_EPSILON = 1e6


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def real_number(name: str, value: object, low: float, high: float) -> float:
    # NaN fails the comparison, so it is refused too.
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def valid_epsilon(value: object) -> float:
    try:
        return real_number("epsilon", value, MIN_EPSILON, MAX_EPSILON)
    except InputError:
        raise InputError(
            f"epsilon must be a finite number above zero ({MIN_EPSILON:g} to {MAX_EPSILON:g}), not {value!r}."
        ) from None
