"""Stage 5: present the findings as data or as a page."""
