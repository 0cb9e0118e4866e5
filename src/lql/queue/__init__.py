"""The queue that agents share: what is next, and who holds an issue."""
