"""Agent logs to a report on the command-line tools that the agents used."""
