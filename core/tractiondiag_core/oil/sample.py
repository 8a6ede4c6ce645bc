"""An oil test as the laboratory reported it."""

import datetime
import unicodedata
from functools import lru_cache

from msgspec import Struct

from tractiondiag_core.oil.fluids import Fluid
from tractiondiag_core.oil.readings import Reading

EXAMPLE_MARK = "example"  # in files


class Sample(Struct, frozen=True, omit_defaults=True, gc=False):
    readings: dict[str, Reading]  # by indicator key, in stored units; what was not tested is absent
    unit: str = ""  # the transformer's serial number
    date: datetime.date | None = None
    fluid: Fluid | None = None
    tester: str = ""
    unread_columns: tuple[str, ...] = ()  # headers of cells in its row that were not understood
    is_example: bool = False  # made up by the program, and marked so wherever it shows


@lru_cache(maxsize=65_536)
def serial_key(serial: str) -> str:
    """One unit however its serial number is typed: case, spaces and full-width letters do not count."""
    return "".join(unicodedata.normalize("NFKC", serial).upper().split())
