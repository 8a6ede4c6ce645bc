"""Made-up data, which is marked as such wherever it shows."""
