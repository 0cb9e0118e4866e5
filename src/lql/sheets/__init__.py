"""Files of issues: export writes one, and apply reads one back.

a file -> entries -> items -> edits (of those with an id) -> requests of create and update -> one plan
"""
