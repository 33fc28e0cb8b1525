"""Keeping a large store sharp: links, merging, reflection, generated pages, purging, import and export."""
