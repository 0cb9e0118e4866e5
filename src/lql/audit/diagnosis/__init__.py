"""Stage 3: decide how each command went, what the mistake was, and what the agent did next."""
