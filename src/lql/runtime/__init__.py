"""One run: its session, its inputs, recovery after a failure, and notices."""
