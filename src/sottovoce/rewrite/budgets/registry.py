"""Every budget distributor by name."""

from sottovoce.rewrite.budgets.base import Scorer, Uniform
from sottovoce.rewrite.budgets.information import InformationContent
from sottovoce.rewrite.budgets.keywords import KeyBert, Yake
from sottovoce.rewrite.budgets.saliency import Attention, Gradients

BUDGETS: dict[str, type[Scorer]] = {
    "uniform": Uniform,
    "ic": InformationContent,
    "yake": Yake,
    "keybert": KeyBert,
    "attention": Attention,
    "gradients": Gradients,
}
