"""Notes on disk: their text (inert, header, note) and their folder (folder, layout)."""
