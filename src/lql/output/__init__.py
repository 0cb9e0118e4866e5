"""Formats, --jq and notices. The only code that touches stdout and stderr."""
