"""Keeping a Markdown plan and Linear in step.

tasks -> links (each task's issue) -> merge (against its marker) -> a plan for `sheets` -> markers back into the file
"""
