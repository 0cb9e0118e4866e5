"""A module per noun. A command is a declaration, and a handler that takes typed options and returns data."""
