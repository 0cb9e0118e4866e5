"""Files of issues: export writes one, and apply reads one back."""
