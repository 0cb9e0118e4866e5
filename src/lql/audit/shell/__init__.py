"""What a shell line would run, found without running it."""
