"""What lql can do: the declarations that `catalog` gathers, their handlers, and the machinery that they share."""
