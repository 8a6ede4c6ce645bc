"""A quick slice of the stress command's cases."""

import pytest

from tests.stress.cases import Cases
from tests.stress.readers import READERS


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_clearly_refused(tmp_path, name):
    cases = Cases(name, tmp_path)
    assert {cases.is_read(number) for number in range(60)} == {True, False}
