"""Import from other tools' files, with one reader a form, and export."""
