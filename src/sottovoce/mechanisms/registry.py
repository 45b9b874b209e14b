"""Every word-level mechanism by name."""

from dataclasses import dataclass

from sottovoce.mechanisms.base import Mechanism
from sottovoce.mechanisms.cmp import Cmp
from sottovoce.mechanisms.custext import CusText, CusTextPlus
from sottovoce.mechanisms.diffractor import Diffractor
from sottovoce.mechanisms.mahalanobis import Mahalanobis
from sottovoce.mechanisms.santext import SanText, SanTextPlus
from sottovoce.mechanisms.tem import Tem
from sottovoce.mechanisms.vickrey import VickreyCmp, VickreyMahalanobis
from sottovoce.mechanisms.wbb import Wbb
from sottovoce.privacy.receipt import Guarantee


@dataclass(frozen=True)
class Listed:
    mechanism: type[Mechanism]
    guarantee: Guarantee
    """With default parameters."""
    effect: str


MECHANISMS = {
    "cmp": Listed(Cmp, "metric", "noise on each word's vector"),
    "mahalanobis": Listed(Mahalanobis, "metric", "shaped noise on each word's vector"),
    "vickrey-cmp": Listed(VickreyCmp, "metric", "cmp's nearest or second nearest words"),
    "vickrey-mahalanobis": Listed(VickreyMahalanobis, "metric", "the same choice under shaped noise"),
    "santext": Listed(SanText, "metric", "words drawn by distance"),
    "santext-plus": Listed(SanTextPlus, "metric", "words drawn by distance, common ones mostly kept"),
    "custext": Listed(CusText, "pure", "words drawn from their own groups"),
    "custext-plus": Listed(CusTextPlus, "pure", "words drawn from their own groups, stop words kept"),
    "tem": Listed(Tem, "metric", "words drawn by capped distance"),
    "diffractor": Listed(Diffractor, "metric", "words moved along a chain"),
    "wbb": Listed(Wbb, "none", "related words, never the same ones"),
}
