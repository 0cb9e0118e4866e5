"""Config, credentials, directory context and state folders. The only code that reads the environment."""
