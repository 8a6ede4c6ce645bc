"""The insulating fluids. A sample's fluid comes from the nameplate and is never assumed."""

from enum import StrEnum

from tractiondiag_core.i18n import N_, _


class Fluid(StrEnum):
    MINERAL = "mineral"
    SILICONE = "silicone"
    SYNTHETIC_ESTER = "synthetic_ester"
    NATURAL_ESTER = "natural_ester"

    @property
    def label(self) -> str:
        return _(_LABELS[self])

    @property
    def density_kg_l(self) -> float:
        return _DENSITIES_KG_L[self]


_LABELS = {
    Fluid.MINERAL: N_("Mineral oil"),
    Fluid.SILICONE: N_("Silicone"),
    Fluid.SYNTHETIC_ESTER: N_("Synthetic ester"),
    Fluid.NATURAL_ESTER: N_("Natural ester"),
}
_DENSITIES_KG_L = {Fluid.MINERAL: 0.88, Fluid.SILICONE: 0.96, Fluid.SYNTHETIC_ESTER: 0.97, Fluid.NATURAL_ESTER: 0.92}
