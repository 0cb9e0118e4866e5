"""What commands' handlers share: options, lists, display and writes for any kind of object."""
