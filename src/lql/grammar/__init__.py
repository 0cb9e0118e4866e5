"""From the words of a line to one frozen request, by look-up.

`phrases` finds the rows that the first words name, `scanning` looks each flag up in `spellings`, and `binding` fills
the row's slots. What is in no table is not understood: `suggest` then offers a line that is.
"""
