"""Reading a command line: `parser` routes it, `scanning` finds its flags, and `binding` fills in the options."""
