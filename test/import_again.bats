load support/sandbox

write() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }
memories() { mem list --all-projects --status all --json | json "sorted(($1) for m in j['results'])"; }
recalled() { mem list --all-projects --json | json "sorted(m['text'] for m in j['results'])"; }
id_of() { mem list --all-projects --status all --json | json "next(m['id'] for m in j['results'] if m['text'] == '$1')"; }

@test "a memory names its file from its project's root, else from HOME, and one stored on purpose names none" {
  repo shop https://example.com/team/shop.git
  write api/AGENTS.md '- Use pnpm' '- Use tabs'
  write "$HOME/notes/MEMORY.md" '- The laptop runs Debian'
  write shared/MEMORY.md '- The office is in Lyon'
  mem-store 'Use tabs'
  mem import api/AGENTS.md "$HOME/notes"
  mem import shared/MEMORY.md --global
  echo '- From a pipe' | mem import -
  assert_equal "$(memories 'm["text"], m["imported_from"]')" \
    '[["From a pipe", null], ["The laptop runs Debian", "~/notes/MEMORY.md"], ["The office is in Lyon", "'"$PWD"'/shared/MEMORY.md"], ["Use pnpm", "api/AGENTS.md"], ["Use tabs", null]]'
}

@test "importing again archives what the source dropped, adds what is new, and brings back what returns" {
  repo shop https://example.com/team/shop.git
  write CLAUDE.md '- Use npm' '- Use tabs'
  mem import CLAUDE.md
  repo clone https://example.com/team/shop.git
  write CLAUDE.md '- Use pnpm' '- Use tabs'
  assert_contains "$(mem import CLAUDE.md --dry-run)" "1 imported, 1 unchanged, 1 archived"
  assert_contains "$(mem import CLAUDE.md)" "1 imported, 1 unchanged, 1 archived"
  assert_equal "$(recalled)" '["Use pnpm", "Use tabs"]'
  before=$(snapshot "$VAULT")
  assert_equal "$(mem import CLAUDE.md)" "2 items: 2 unchanged"
  assert_equal "$(snapshot "$VAULT")" "$before"
  mem import ../shop/CLAUDE.md
  assert_equal "$(recalled)" '["Use npm", "Use tabs"]'
}

@test "what the user edited or restored, and another project's file of the same name, are left alone" {
  repo blog https://example.com/team/blog.git
  write CLAUDE.md '- Use yarn'
  mem import CLAUDE.md
  repo shop https://example.com/team/shop.git
  write CLAUDE.md '- Reword this' '- Raise this' '- Restore this'
  mem import CLAUDE.md
  mem edit "$(id_of 'Reword this')" --text Reworded
  mem edit "$(id_of 'Raise this')" --importance high
  write CLAUDE.md ''
  assert_contains "$(mem import CLAUDE.md)" "1 archived"
  mem restore "$(id_of 'Restore this')"
  mem import CLAUDE.md
  assert_equal "$(recalled)" '["Raise this", "Restore this", "Reworded", "Use yarn"]'
}

@test "a note that left its folder is archived, but not one that moved or cannot be read" {
  for name in gone moved broken; do write "$HOME/notes/$name.md" "This note is $name."; done
  mem import "$HOME/notes"
  rm "$HOME/notes/gone.md"
  mv "$HOME/notes/moved.md" "$HOME/notes/here.md"
  printf 'caf\351\n' >"$HOME/notes/broken.md"
  run -1 mem import "$HOME/notes"
  assert_equal "$(memories 'm["imported_from"], m["status"]')" \
    '[["~/notes/broken.md", null], ["~/notes/gone.md", "archived"], ["~/notes/here.md", null]]'
}
