"""Simulated recordings to try the program on."""

from pathlib import Path

from tractiondiag_core.files import make_folder
from tractiondiag_core.formats.recordings import write_recording
from tractiondiag_core.i18n import _
from tractiondiag_core.progress import Progress, tracked
from tractiondiag_core.signals.bearing.diagnosis import BearingFault
from tractiondiag_core.signals.bearing_types import Bearing
from tractiondiag_core.simulate.bearings import EXAMPLE_ORDERS, bearing_recording
from tractiondiag_core.workflows.batches import Job
from tractiondiag_core.workflows.recordings import Setup

_EXAMPLES = (BearingFault.OUTER, BearingFault.INNER, BearingFault.ROLLER, BearingFault.CAGE, BearingFault.NONE)


def example_bearing() -> Bearing:
    return Bearing(_("Example bearing"), EXAMPLE_ORDERS)


def write_bearing_examples(folder: Path, progress: Progress) -> list[Job]:
    make_folder(folder)
    jobs = []
    for seed, fault in enumerate(tracked(_EXAMPLES, progress, every=1)):
        path = folder / f"simulated_{'healthy' if fault is BearingFault.NONE else fault}.npz"
        write_recording(path, bearing_recording(fault, seed, strength=1.5))
        jobs.append(Job(path.name, path, Setup(bearing=example_bearing())))
    return jobs
