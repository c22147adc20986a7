"""Records: JSONL in and out, and the fields that commands agree on."""
