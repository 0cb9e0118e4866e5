"""Rust lql's JSON."""
