"""Stage 4: add up the diagnosed commands, and propose changes."""
