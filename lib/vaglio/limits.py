"""The most that vaglio takes. Each is far above real use, and past it the refusal comes before the work."""

LINE_BYTES = 1 << 28
TEXT_CHARACTERS = 2_000_000
NESTING = 200
"""Levels of lists and objects in a record."""
LABELS = 5000
"""Labels and classes together."""
UNPACKED_BYTES = 1 << 30
"""Of what must be loaded whole: a workbook, a JSON array, a list of words."""
SHEET_CELLS = 100_000_000
"""In the rectangle around a sheet's filled cells, all of which takes memory."""
