"""Brings whole layers up to date with the vault: Mem0, git and the embeddings."""
