"""Keeps a large store tidy, through reflection, health checks, tags, generated pages and the scheduled job."""
