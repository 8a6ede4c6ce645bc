"""An oil test as the laboratory reported it."""

import datetime

from msgspec import Struct

from tractiondiag_core.oil.fluids import Fluid
from tractiondiag_core.oil.readings import Reading


class Sample(Struct, frozen=True, omit_defaults=True, gc=False):
    readings: dict[str, Reading]  # by indicator key, in stored units; what was not tested is absent
    unit: str = ""  # the transformer's serial number
    date: datetime.date | None = None
    fluid: Fluid | None = None
    tester: str = ""
    unread_columns: tuple[str, ...] = ()  # headers of cells in its row that were not understood
