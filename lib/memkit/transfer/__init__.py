"""Imports other tools' files as memories, keeps those memories in step with the files, and exports.

1. A source is a file or folder. `places` decides which project it may speak for, and `sources` picks its reader.
2. A reader returns items: `records` from JSON, `documents` from instructions, and `notes` from other Markdown, with
   `decisions` for decision records. `blocks` parses the Markdown, and `statements` cuts it up.
3. `importing` stores the items in one transaction. Each memory records its `origins`: the files that say it.
4. `reimport` updates or archives the memories of earlier imports, and `following` imports a changed file again.
   Until then, `outdated` tells the hooks which memories have left their files.
"""
