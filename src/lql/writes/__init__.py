"""The one path of every mutation: read, plan, record, send, compare, receipt."""
