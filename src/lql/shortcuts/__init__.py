"""Other spellings of commands."""
