"""Stage 2: find the commands that a shell line would run, without running it."""
