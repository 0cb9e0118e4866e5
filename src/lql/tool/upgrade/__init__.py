"""Where this copy came from, whether that source has a newer release, and upgrading to it.

lql is on no package index, so whatever bears its name there is someone else's. Only the source is ever asked.
"""

DISTRIBUTION = "lql-py"
