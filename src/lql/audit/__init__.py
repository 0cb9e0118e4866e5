"""Turn coding agents' logs into a report on the command-line tools that they used.

The stages, in order: `logs` reads shell calls out of each agent's files, `shell` splits a call into commands,
`diagnosis` decides how each command went and why, `findings` adds that up into proposals, and `report` presents them.
`scan` runs the first three over many files at once.
"""
