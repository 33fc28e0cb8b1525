"""Clients of outside programs: Mem0, an embeddings endpoint, MemPalace and git."""
