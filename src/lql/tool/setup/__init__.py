"""`lql setup`: the skills, the session hook and the permission to read, in an agent's own settings."""
