import datetime
import random

import openpyxl

TYPICAL = {"bv_kv": 55, "moisture_mg_l": 12, "acid_mg_koh_g": 0.03, "tan_delta": 0.006, "h2": 30, "ch4": 15}
TYPICAL |= {"c2h6": 8, "c2h4": 10, "c2h2": 0.3, "co": 250, "co2": 2000, "o2": 5000, "n2": 50000}


def write_generated_tests(path, count, tests_per_unit=25):
    """An xlsx file of made-up tests that differs on every run. About a third of them pass a limit."""
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.append(["unit", "date", "fluid", *TYPICAL])
    for number in range(count):
        unit, test = divmod(number, tests_per_unit)
        values = {
            key: typical * random.lognormvariate(0, 0.15 if key == "bv_kv" else 0.6) for key, typical in TYPICAL.items()
        }
        cells = ["<0.1" if key == "c2h2" and value < 0.2 else float(f"{value:.4g}") for key, value in values.items()]
        sheet.append([f"U-{unit:05}", datetime.date(2014, 1, 1) + datetime.timedelta(182 * test), "mineral", *cells])
    workbook.save(path)
    return path
