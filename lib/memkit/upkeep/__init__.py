"""Keeping a large store sharp: reflection, health, tags, generated pages, and the scheduled job."""
