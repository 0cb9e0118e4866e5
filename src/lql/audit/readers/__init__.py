"""One reader per agent, each turning its log records into `ShellCall`s."""
