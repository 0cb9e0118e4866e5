"""The one parser: from argv, and the declarations it is given, to typed options."""
