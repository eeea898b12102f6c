"""The stored names of the classes that can stand in the same place. A class may be renamed, but never its tag."""

from core.contacts.estimation.results import BalanceModel, BalanceNetwork, PerBinModel
from core.models import forms

TAGS: dict[type, str] = {
    forms.Linear: "linear",
    forms.Trees: "trees",
    forms.RampedTrees: "ramped trees",
    forms.KernelSum: "kernel sum",
    forms.Network: "network",
    forms.Neighbours: "neighbours",
    forms.Formula: "formula",
    forms.Warped: "warped",
    forms.Blend: "blend",
    BalanceModel: "force balance",
    BalanceNetwork: "force network",
    PerBinModel: "networks by bin",
}
