"""How often each repair level followed a flagged indicator, as published.

From Table 4 of "Improved RAkEL's Fault Diagnosis Method for High-Speed Train Traction Transformer". Each row
fits whole counts out of about 25 cases, and C4 leads in all of them, so it cannot choose a level.
"""

LEVELS = ("C3", "C4", "C6")
PUBLISHED_PERCENT = {
    "bv_kv": (34.8, 52.2, 13.0),
    "moisture_mg_l": (20.7, 55.2, 24.1),
    "acid_mg_koh_g": (38.5, 50.0, 11.5),
    "tan_delta": (18.2, 50.0, 31.8),
    "h2": (21.1, 78.9, 0.0),
    "c2h2": (33.3, 40.7, 25.9),
    "total_hydrocarbons": (20.0, 72.0, 8.0),
}
