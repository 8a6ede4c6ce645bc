"""Many cases in a child process, so that a crash, a hang or runaway memory ends only that. For Linux."""

import multiprocessing
import resource
import signal
import traceback
from pathlib import Path

_ADDRESS_SPACE_BYTES = 4_000_000_000
_MOST_GROWTH_KB = 500_000
_MOST_CPU_S = 3
_READ, _REFUSED, _FAULT = 1, 2, 3

_processes = multiprocessing.get_context("fork")


def run_campaign(cases, numbers):
    """Print each fault, and return how many cases were read, refused and faulty."""
    outcomes, start = _processes.RawArray("b", len(numbers)), 0
    while start < len(numbers):
        child = _processes.Process(target=_work, args=(cases, numbers, outcomes, start), daemon=True)
        child.start()
        child.join()
        start = [*outcomes, 0].index(0)
        if child.exitcode and start < len(numbers):
            is_hang = child.exitcode == -signal.SIGPROF
            _tell(cases, numbers[start], "hang" if is_hang else f"crash with status {child.exitcode}")
            outcomes[start] = _FAULT
            start += 1
    return [list(outcomes).count(outcome) for outcome in (_READ, _REFUSED, _FAULT)]


def _work(cases, numbers, outcomes, start):
    resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE_BYTES, _ADDRESS_SPACE_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    at_start = _peak_kb()
    for index in range(start, len(numbers)):
        signal.setitimer(signal.ITIMER_PROF, _MOST_CPU_S)  # its signal ends even a loop in compiled code
        try:
            outcomes[index] = _READ if cases.is_read(numbers[index]) else _REFUSED
        except Exception as error:
            frame = traceback.extract_tb((error.__cause__ or error).__traceback__)[-1]
            _tell(cases, numbers[index], f"{Path(frame.filename).name}:{frame.lineno} {error!r:.100}")
            outcomes[index] = _FAULT
        if (growth := _peak_kb() - at_start) > _MOST_GROWTH_KB:
            _tell(cases, numbers[index], f"memory grew by {growth // 1000} MB")
            outcomes[index] = _FAULT
            return


def _peak_kb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _tell(cases, number, fault):
    print(f"FAULT {cases.name} {number}: {fault}", flush=True)
