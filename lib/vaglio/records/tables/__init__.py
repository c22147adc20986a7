"""Tables in and out: `to-jsonl` and `from-jsonl`."""
