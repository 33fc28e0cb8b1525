"""Reads and writes notes on disk: their text (inert, markdown, header, note) and their folder (folder, layout)."""
