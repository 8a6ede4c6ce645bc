"""What lies on the Signals page. The session keeps it while the page is built anew."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tractiondiag_core.charts.trace import Trace
from tractiondiag_core.progress import Progress, part
from tractiondiag_core.reports.batch_report import BatchLine
from tractiondiag_core.workflows.batches import Job
from tractiondiag_core.workflows.recordings import OpenRecording, open_recording, trace_of


class Loaded(NamedTuple):
    job: Job  # with the roles of this recording's channels
    opened: OpenRecording
    traces: dict[str, Trace]


@dataclass
class Bench:
    loaded: Loaded | None = None
    batch: list[tuple[Job, BatchLine]] = field(default_factory=list)


def load(job: Job, progress: Progress) -> Loaded:
    opened = open_recording(job.path, part(progress, 0, 0.9))
    channels, shares = opened.recording.channels, len(opened.recording.channels)
    traces = {
        channel.name: trace_of(channel, part(progress, 0.9 + 0.1 * done / shares, 0.9 + 0.1 * (done + 1) / shares))
        for done, channel in enumerate(channels)
    }
    return Loaded(replace(job, setup=job.setup_for(opened)), opened, traces)
