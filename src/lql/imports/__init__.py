"""`lql import`: another tracker's export, a spreadsheet or a Markdown plan, as new issues.

a file -> records -> (by its source's mapping) rows -> (in the team) drafts of create -> one plan of what is missing
"""
