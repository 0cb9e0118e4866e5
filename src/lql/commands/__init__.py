"""The commands, in folders that mirror the command tree. `catalog` gathers them."""
