"""Default settings, apart from the models so that --help can show them without numpy."""

ALPHA = 0.5

CONTEXT = 4
EMBEDDING = 30
HIDDEN = 100
LM_VOCABULARY = 10_000
DROPOUT = 0.1
