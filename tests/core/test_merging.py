import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.history import conflicts, contents, day, hydrogen, import_text, only_test, save, stored
from tests.samples import HEALTHY, LAB_FILE, sample
from tractiondiag_core.errors import FileError
from tractiondiag_core.history import edits
from tractiondiag_core.history.conflicts import resolve
from tractiondiag_core.history.merging import merge
from tractiondiag_core.history.records import Event, EventKind, Review, SavedTest
from tractiondiag_core.history.workspace import Workspace
from tractiondiag_core.workflows.example import open_example_workspace


@pytest.fixture
def other(tmp_path):
    return Workspace(tmp_path / "other.tdw")


def correct(workspace, h2):
    edits.correct_test(workspace, only_test(workspace)[0], sample(HEALTHY | {"h2": h2}))


def test_what_both_laptops_entered_is_there_once(workspace, other):
    save(other, offset=-300)  # so that the two diagnoses of one test differ in their rates
    for each in (workspace, other):
        import_text(each, LAB_FILE)
    before = other.path.read_bytes()
    assert merge(workspace, other.path).tests_added == 1
    assert (len(stored(workspace)), conflicts(workspace), other.path.read_bytes()) == (4, [], before)


def test_a_correction_and_a_deletion_travel(workspace, other):
    for each in (workspace, other):
        save(each)
    correct(other, 20)
    merge(workspace, other.path)
    assert (hydrogen(workspace), conflicts(workspace)) == ([20], [])
    edits.delete_record(other, SavedTest, only_test(other)[0])
    assert merge(workspace, other.path).tests_deleted == 1


def test_two_corrections_conflict_and_the_worse_stands_until_one_is_chosen(workspace, other):
    for each, h2 in ((workspace, 20), (other, 200)):
        save(each)
        correct(each, h2)
    merge(workspace, other.path)
    (conflict,) = conflicts(workspace)
    assert hydrogen(workspace) == [200]
    resolve(workspace, conflict, conflict.versions[1])
    merge(other, workspace.path)
    assert (hydrogen(other), conflicts(other)) == ([20], [])


@pytest.mark.parametrize("keeps_both", [True, False])
def test_one_day_typed_differently_on_two_laptops_is_shown(workspace, other, keeps_both):
    save(workspace, {"h2": 14})
    save(other, {"h2": 41})
    merge(workspace, other.path)
    (conflict,) = conflicts(workspace)
    resolve(workspace, conflict, None if keeps_both else conflict.versions[0])
    assert (len(stored(workspace)), conflicts(workspace)) == (1 + keeps_both, [])


def test_the_example_fleet_is_not_merged(workspace, tmp_path):
    with pytest.raises(FileError, match="kept apart"):
        merge(workspace, open_example_workspace(tmp_path / "example.tdw", day(0)).path)


def perform(workspace, action, number):
    keys = list(stored(workspace))
    key = keys[number % len(keys)]
    match action:
        case "save":
            save(workspace, {"h2": 60 * number}, offset=30 * (number % 2))
        case "correct":
            edits.correct_test(workspace, key, sample({"h2": 70 * number}, unit=f"A-{number % 2}"))
        case "review":
            edits.review_test(workspace, key, Review((str(number),)))
        case "event":
            edits.add_event(workspace, Event("A-1", day(number), EventKind.DEGASSING))
        case "delete" if len(keys) > 1:
            edits.delete_record(workspace, SavedTest, key)


actions = st.lists(
    st.tuples(st.sampled_from(["save", "correct", "review", "event", "delete"]), st.integers(0, 3)), max_size=4
)


@settings(max_examples=30)
@given(actions, actions)
def test_merging_gives_the_same_in_either_order_and_when_repeated(tmp_path_factory, ours, theirs):
    folder = tmp_path_factory.mktemp("laptops")
    one, two = Workspace(folder / "one.tdw"), Workspace(folder / "two.tdw")
    for laptop, work in ((one, ours), (two, theirs)):
        save(laptop)
        for action in work:
            perform(laptop, *action)
    stick = shutil.copy(one.path, folder / "stick.tdw")
    merge(one, two.path)
    merge(two, stick)
    assert contents(one) == contents(two)
    assert merge(one, two.path) == (0, 0, 0)
    assert contents(one) == contents(two)
