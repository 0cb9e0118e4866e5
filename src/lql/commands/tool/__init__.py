"""Commands about lql itself, and those that need no declared kind of object."""
