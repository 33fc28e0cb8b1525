"""What the clients' modules are built from."""
