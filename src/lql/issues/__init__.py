"""Issues: their commands, their rules and their planners."""
