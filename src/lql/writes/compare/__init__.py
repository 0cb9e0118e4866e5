"""The stage of a write that compares what was asked for with what Linear stored."""
