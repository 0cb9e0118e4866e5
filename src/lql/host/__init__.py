"""The machine that a run is given: its environment, files, streams and other programs."""
