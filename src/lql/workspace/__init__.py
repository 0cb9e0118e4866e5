"""The other kinds of object: projects, initiatives, documents, cycles, labels, teams and the inbox."""
