"""Made-up reviewed tests, in which high moisture means a leak and high hydrogen means corona."""

import random

from tests.history import day

HEADER = "unit,date,fluid,bv_kv,moisture_mg_l,h2,c2h2,total_hydrocarbons"


def labelled_rows(count=160, units=16, seed=3):
    """Each row's cells, and its phenomena."""
    dice = random.Random(seed)
    for number in range(count):
        leaks, glows = dice.random() < 0.3, dice.random() < 0.25
        moisture, h2 = (
            dice.uniform(17, 25) if leaks else dice.uniform(4, 12),
            dice.uniform(60, 110) if glows else dice.uniform(5, 30),
        )
        head = f"U{number % units},{day(-400 * (number // units % 40))},mineral"
        cells = f"{head},{dice.uniform(55, 70):.1f},{moisture:.1f},{h2:.0f},<0.1,{dice.uniform(5, 20):.1f}"
        yield cells, ["渗漏"] * leaks + ["Corona"] * glows + ["Rust"] * (leaks and dice.random() < 0.8)


def labelled_file(path, no_fault="none", **options):
    lines = [
        f"{cells},{';'.join(found) or no_fault},{'C4' if 'Corona' in found else 'C3' if found else ''}"
        for cells, found in labelled_rows(**options)
    ]
    path.write_text("\n".join([f"{HEADER},phenomena,repair_level", *lines]), encoding="utf-8")
    return path
