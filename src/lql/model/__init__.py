"""What the layers above share: declarations, fields, values and results. No I/O."""
