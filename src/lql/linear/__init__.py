"""Talking to Linear. Knows nothing of flags or formats: its errors carry a field and candidates."""
