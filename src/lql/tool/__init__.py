"""Commands about lql itself and its journal, and those that need no kind of object."""
