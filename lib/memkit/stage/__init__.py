"""The write-ahead cache: changes to memories on their way to the vault, and captured sessions."""
