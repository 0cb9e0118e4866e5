"""Stage 1: find the agents' logs and read them. Each agent has a reader that turns its records into `ShellCall`s."""
