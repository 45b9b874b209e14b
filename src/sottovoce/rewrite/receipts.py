"""What each combination of mechanism and budget really guarantees."""

from collections.abc import Mapping

from sottovoce.mechanisms.base import Promise
from sottovoce.privacy.receipt import SEEDED, Receipt
from sottovoce.rewrite.settings import Settings

SECRET_BUDGETS = (
    "The budgets were computed from the private text, so the amount of noise gives it away. "
    "Use a uniform budget, the exponential method, or a class share."
)
_ALWAYS = (
    "With a large budget a word often comes out as itself or a close relative. "
    "So may a name that is in the vocabulary and is not recognised as a name.",
    "Several texts by one person, or several rewritings of one text, add up their budgets.",
)
_WHOLE_VOCABULARY_UNITS = ("word", "replaced word")


def text_receipt(
    settings: Settings, promise: Promise, unsound: bool, parameters: Mapping[str, object]
) -> Receipt:
    """The receipt of one text whose budget is `settings.epsilon`."""
    is_general = promise.unit in _WHOLE_VOCABULARY_UNITS
    receipt = Receipt(
        method=settings.method,
        guarantee=promise.guarantee,
        unit="text" if is_general else f"text, each {promise.unit}",
        epsilon=None if promise.guarantee == "none" else float(settings.epsilon),
        summary=_summary(settings, promise, is_general),
        unprotected=(*_layout(settings), *promise.unprotected, *_ALWAYS),
        parameters=parameters,
    )
    if unsound and promise.guarantee != "none":
        receipt = receipt.voided(SECRET_BUDGETS)
    return receipt if settings.seed is None else receipt.voided(SEEDED)


def _summary(settings: Settings, promise: Promise, is_general: bool) -> str:
    if promise.guarantee == "none":
        return promise.summary
    texts = "two texts" if settings.length else "two texts of the same layout"
    if promise.guarantee == "pure":
        scope = f"any {texts}" if is_general else f"{texts} that the mechanism can confuse word by word"
        return (
            f"No output is over e^epsilon times likelier for one than the other of {scope}. {promise.summary}"
        )
    distance = "the largest distance between their matching chunks"
    if share := settings.class_share:
        distance = f"{share:g} plus {1 - share:g} times {distance}"
    return (
        f"The distance between {texts}, once names and numbers are blanked, is {distance}. {promise.summary}"
    )


def _layout(settings: Settings) -> list[str]:
    if settings.length:
        return []
    shown = ["The layout: the number of words, and where lines and paragraphs break."]
    if settings.chunker != "words":
        shown.append("Where listed phrases stand, their lengths and their stop words' places: layout too.")
    if settings.keep_stop_words:
        shown.append("Stop words, such as 'not' and 'my', are copied. They can give away the author.")
    if settings.keep_punctuation:
        shown.append("The marks . , ; : ! ? are copied. They can give away the author.")
    return shown
