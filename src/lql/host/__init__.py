"""The machine that lql runs on: files, standard input and other programs."""
