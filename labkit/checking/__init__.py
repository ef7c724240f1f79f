"""Cases as data, the judge, and `check`."""
