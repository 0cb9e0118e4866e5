"""Commands about past writes."""
