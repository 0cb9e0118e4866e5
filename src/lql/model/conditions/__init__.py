"""Conditions: the one type that every filter becomes, and the ways to write one."""
