"""Config, credentials, a folder's context, and state folders."""
