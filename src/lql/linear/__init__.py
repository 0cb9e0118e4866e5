"""Talking to Linear's API. An error here names a field and candidates, and leaves flags to the layers above."""
