"""From the changes that a request asks of objects to the steps of a write."""
