"""The stage of a write that locks objects, sends steps and learns what became of them."""
