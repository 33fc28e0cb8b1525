"""The user saves a note at each step of our edit of it, in place and by rename. Both changes must survive."""

from pathlib import Path

from user import VAULT, count_steps, interfered, ok

IN_PLACE = "text = open(NOTE).read(); open(NOTE, 'w').write(text.replace('## Related', 'MINE\\n\\n## Related'))"
BY_RENAME = IN_PLACE.replace("open(NOTE, 'w')", "open(NOTE + '~', 'w')") + "; os.rename(NOTE + '~', NOTE)"

VAULT.mkdir()
stored = ok("mem-store", "The printer is upstairs")
note = Path(stored["path"])
original = note.read_text()
command = ["mem", "edit", stored["id"], "--tag", "office"]
for step in range(1, count_steps(command) + 1):
    for save in (IN_PLACE, BY_RENAME):
        note.write_text(original)
        done = interfered(command, step, ACTION=save.replace("NOTE", repr(str(note))))
        text = note.read_text()
        assert done.returncode == 0 and "  - office\n" in text, (step, save, done, text)
        assert "MINE" in text, (step, save, text)
assert len(list(VAULT.rglob("*.md"))) == 1
