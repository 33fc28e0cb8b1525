"""Outside programs: HTTP and child processes, and through them Mem0, embeddings, MemPalace and git."""
