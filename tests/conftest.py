import os
from pathlib import Path

import pytest
from hypothesis import settings

from tractiondiag_core.i18n import Language, set_language

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real measurements are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def english():
    set_language(Language.ENGLISH)
