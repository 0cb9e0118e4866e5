"""`lql doctor`: whether the settings work, and whether the server is the Linear that lql was written for."""
