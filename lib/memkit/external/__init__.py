"""Reaches other programs, by HTTP or as child processes: Mem0, embeddings, MemPalace and git."""
