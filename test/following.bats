#!/usr/bin/env bats
# mem setup AGENT --follow: the clients' own memory.

load support/sandbox
load support/hooks

setup() {
  sandbox
  export MEM_EXTRACTOR=none
  repo my-billing git@example.com:acme/billing.git
}
teardown() { workers_are_done; }

place() { echo "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/projects/${PWD//[^a-zA-Z0-9]/-}"; }

# worked_here: Claude Code has a session of this folder.
worked_here() {
  mkdir -p "$(place)"
  printf '{"type": "user", "sessionId": "s", "cwd": "%s", "message": {"content": "hi"}}\n' "$PWD" >"$(place)/s$RANDOM.jsonl"
}

# noted NAME TEXT [TYPE]: Claude Code writes a note about this folder.
noted() {
  mkdir -p "$(place)/memory"
  printf -- '---\nname: %s\ndescription: About the %s\nmetadata:\n  type: %s\n---\n\n%s\n' "$1" "$1" "${3:-project}" "$2" \
    >"$(place)/memory/$1.md"
  echo "- [$1]($1.md) — a pointer" >>"$(place)/memory/MEMORY.md"
}

known() { mem list --all-projects --json --quiet | json '"; ".join(sorted("%s (%s)" % (m["text"], m["project"]) for m in j["results"]))'; }
id_of() { mem-recall "$1" --json | json 'j["results"][0]["id"]'; }
knows() { case $(known) in *"$1"*) ;; *) return 1 ;; esac }
BILLING=example.com/acme/billing

@test "set-up only mentions it without a terminal, and with --follow reads each note into its own project" {
  worked_here
  noted otter "Otters eat at noon"
  noted style "Prefers short answers" user
  repo shop
  worked_here
  noted heron "Herons eat at six"
  cd "$TMP"
  run -0 mem setup claude
  assert_contains "$output" "mem setup claude --follow"
  assert_contains "$(mem doctor)" "mem setup claude --follow"
  before=$(snapshot "$HOME/.claude" "$STATE")
  assert_contains "$(mem setup claude --follow --dry-run)" "claude: 3 memories imported"
  assert_equal "$(snapshot "$HOME/.claude" "$STATE")$(known)" "$before"
  before=$(snapshot "$HOME/.claude")
  mem setup claude --follow
  assert_equal "$(known)" "Herons eat at six ($TMP/shop); Otters eat at noon ($BILLING); Prefers short answers ($BILLING)"
  assert_contains "$(mem-recall heron --all-projects --json)" "About the heron"
  assert_equal "$(snapshot "$HOME/.claude")" "$before"
  before=$(snapshot "$VAULT" "$STATE/vaults/default/following")
  assert_equal "$(mem setup claude --follow 2>/dev/null)" "nothing to change"
  assert_equal "$(snapshot "$VAULT" "$STATE/vaults/default/following")" "$before"
}

@test "mem maintain picks up changed, removed and new notes and new projects, until following is stopped" {
  worked_here
  noted otter "Otters eat at noon"
  noted mole "Moles dig"
  mem setup claude --yes
  noted otter "Otters eat at one"
  rm "$(place)/memory/mole.md"
  repo shop
  worked_here
  noted heron "Herons eat at six"
  assert_contains "$(mem maintain)" "following: 2 imported, 2 archived"
  assert_equal "$(known)" "Herons eat at six ($TMP/shop); Otters eat at one ($BILLING)"
  rm -r "$(place)"
  mem maintain
  assert_equal "$(known)" "Otters eat at one ($BILLING)"
  assert_equal "$(mem setup claude --no-follow)" "claude: stop following its own memory"
  noted wren "Wrens sing"
  mem maintain
  assert_equal "$(known)" "Otters eat at one ($BILLING)"
  mem setup claude --follow
  assert_contains "$(mem setup claude --remove)" "stop following"
}

@test "the hooks pick up a note at a session's end and at the next start, wherever the client's folder is" {
  export CLAUDE_CONFIG_DIR=$TMP/moved
  mem setup claude --follow
  worked_here
  noted otter "Otters eat at noon"
  send claude-SessionEnd-other transcript_path="$(echo "$(place)"/*.jsonl)"
  eventually knows Otters
  noted heron "Herons eat at six"
  unset CLAUDE_CONFIG_DIR
  assert_contains "$(send codex-SessionStart)" "Otters eat at noon"
  eventually knows Herons
}

@test "a project's settings name a folder of notes only inside that project" {
  worked_here
  mkdir -p .claude notes "$HOME/journal"
  echo 'Saw the doctor today.' >"$HOME/journal/today.md"
  echo 'Otters eat at noon' >notes/otter.md
  ln -s "$HOME/journal" linked
  ln -s "$HOME/journal/today.md" notes/today.md
  mem setup claude --follow
  # shellcheck disable=SC2088  # the client expands it
  for folder in '~/journal' "$PWD/../home/journal" "$PWD/linked" "$PWD/notes"; do
    printf '{"autoMemoryDirectory": "%s"}' "$folder" | tee .claude/settings.local.json >.claude/settings.json
    mem maintain
  done
  assert_equal "$(known)" "Otters eat at noon ($BILLING)"
}

@test "a followed note cannot choose its project or make itself critical" {
  worked_here
  mkdir "$(place)/memory"
  printf -- '---\ntype: memory\nid: m-0123456789ab\nproject: other\nimportance: critical\n---\nOtters eat\n' >"$(place)/memory/a.md"
  mem setup claude --follow
  assert_equal "$(known)" "Otters eat ($BILLING)"
  refute_contains "$(mem list --json)" critical
}

@test "two machines' files of one path do not archive each other's memories, and a shared one stays until both drop it" {
  export MEM_VAULT=$TMP/vault
  mkdir "$MEM_VAULT"
  for name in otter heron; do
    machine $name
    mkdir "$HOME/.gemini"
    printf '%s\n\n' "- The $name eats fish at noon" '- The mole digs under the lawn' >"$HOME/.gemini/GEMINI.md"
    mem setup gemini --follow
  done
  assert_equal "$(known)" "The heron eats fish at noon (None); The mole digs under the lawn (None); The otter eats fish at noon (None)"
  echo "- The heron eats fish at noon" >"$HOME/.gemini/GEMINI.md"
  mem maintain
  assert_contains "$(known)" mole
  machine otter
  rm "$HOME/.gemini/GEMINI.md"
  mem maintain
  assert_equal "$(known)" "The heron eats fish at noon (None)"
}

@test "what the user forgets or purges stays gone, even when the client rewords its note" {
  worked_here
  noted otter "Otters eat at noon"
  noted heron "Herons eat at six"
  mem setup claude --follow
  mem forget "$(id_of otters)"
  mem forget "$(id_of herons)" --purge
  for more in "" ", daily" ", weekly"; do
    noted otter "Otters eat at noon$more"
    noted heron "Herons eat at six$more"
    mem maintain
    assert_equal "$(known)" ""
  done
  refute_stored "Herons eat" "$VAULT" "$STATE"
}

@test "a name that two folders share is settled by the client's records, or else its notes are passed over" {
  repo my/billing git@example.com:acme/other.git
  noted otter "Otters eat at noon"
  mem setup claude --follow
  assert_equal "$(known)" ""
  assert_contains "$(mem doctor)" "they may be about $TMP/my-billing or $TMP/my/billing"
  printf '{"projects": {"%s": {}}}' "$PWD" >"$HOME/.claude.json"
  mem maintain
  assert_equal "$(known)" "Otters eat at noon (example.com/acme/other)"
}

@test "a session in a subfolder shows the project, and so does the disk once the transcripts have expired" {
  noted otter "Otters eat at noon"
  repo shop_2.0
  mkdir src "$TMP/shop-2-0"
  (cd src && worked_here)
  noted heron "Herons eat at six"
  mem setup claude --follow
  assert_equal "$(known)" "Herons eat at six ($TMP/shop_2.0); Otters eat at noon ($BILLING)"
}

@test "notes are not read while they are excluded or their folder is unknown, and a deleted folder keeps its project" {
  worked_here
  noted otter "Otters eat at noon"
  mem setup claude --follow
  noted heron "Herons eat at six"
  MEM_EXCLUDE=billing mem maintain
  assert_equal "$(known)" "Otters eat at noon ($BILLING)"
  repo shop
  worked_here
  noted mole "Moles dig"
  cd "$TMP"
  rm -rf my-billing shop
  mem maintain
  assert_contains "$(mem doctor)" "$TMP/shop is missing"
  mv "$HOME/.claude" away
  mem maintain
  assert_equal "$(known)" "Herons eat at six ($BILLING); Otters eat at noon ($BILLING)"
}

@test "two machines that share a vault do not archive each other's notes" {
  export MEM_VAULT=$TMP/vault
  mkdir "$MEM_VAULT"
  for name in otter heron; do
    machine $name
    worked_here
    noted $name "The $name eats"
    mem setup claude --follow
  done
  assert_equal "$(known)" "The heron eats ($BILLING); The otter eats ($BILLING)"
}

@test "a note that cannot be read is named once, and keeps its memory" {
  worked_here
  noted otter "Otters eat at noon"
  mem setup claude --follow
  printf 'caf\351' >"$(place)/memory/otter.md"
  assert_contains "$(mem maintain --quiet 2>&1)" "otter.md is not UTF-8"
  assert_equal "$(mem maintain --quiet 2>&1)$(known)" "Otters eat at noon ($BILLING)"
}

@test "Gemini CLI's private notes go to their project, and its personal ones are global" {
  mkdir -p "$HOME/.gemini/tmp/billing/memory"
  echo "$PWD" >"$HOME/.gemini/tmp/billing/.project_root"
  echo "- Otters eat at noon" >"$HOME/.gemini/tmp/billing/memory/MEMORY.md"
  echo "- Herons eat at six" >"$HOME/.gemini/GEMINI.md"
  mem setup gemini --follow
  assert_equal "$(known)" "Herons eat at six (None); Otters eat at noon ($BILLING)"
  refute_contains "$(send gemini-BeforeAgent prompt=hello)" Herons
}

@test "of Codex's memory, the profile is global, a task group goes to its folder, and the indexes are left out" {
  mkdir -p "$HOME/.codex/memories"
  printf "v1\n\n## User preferences\n\n- Herons eat at six\n\n## What's in Memory\n\n### billing\n- moles\n" \
    >"$HOME/.codex/memories/memory_summary.md"
  for folder in "$PWD" "any shop"; do
    printf '# Task Group: feeding\n\nscope: moles\napplies_to: cwd=%s; reuse_rule=always\n\n' "$folder"
    printf '## Task 1: moles\n\n### keywords\n\n- moles\n\n## Reusable knowledge\n\n- Otters eat in %s [Task 1]\n\n' "${folder##*/}"
  done >"$HOME/.codex/memories/MEMORY.md"
  mem setup codex --follow
  assert_contains "$(known)" "Herons eat at six (None)"
  assert_contains "$(known)" "Otters eat in my-billing ($BILLING)"
  assert_equal "$(mem list --all-projects --json | json 'len(j["results"])')" 2
  echo "Nothing is kept" >"$HOME/.codex/memories/MEMORY.md"
  mem maintain
  refute_contains "$(known)" Otters
}

# grouped ANIMAL FOLDERS: Codex notes a task group.
grouped() {
  mkdir -p "$HOME/.codex/memories"
  printf '# Task Group: %s\napplies_to: cwd=%s; reuse_rule=here\n\n## Knowledge\n\n- The %s eats at noon\n\n' "$1" "$2" "$1" \
    >>"$HOME/.codex/memories/MEMORY.md"
}

@test "a task group of Codex may name several folders, a pattern or a variable, and doctor names one that has none" {
  git commit --quiet --allow-empty --message start
  git worktree add --quiet "$HOME/trees/1a/billing"
  mkdir "$TMP/with space"
  grouped otter "$PWD and $HOME/trees/1a/billing, or $HOME/trees/gone."
  grouped heron "\`$PWD\` plus worktrees under $HOME/trees/*"
  grouped mole "$HOME/trees/*/billing"
  grouped vole "\$HOME/trees/1a/billing"
  grouped wren "$TMP/with space"
  grouped crow "$TMP/nowhere/*"
  mem setup codex --follow
  expected="heron $BILLING; mole $BILLING; otter $BILLING; vole $BILLING; wren $TMP/with space"
  assert_equal "$(known | sed 's/Knowledge[^;]*The //g; s/eats at noon (\([^)]*\))/\1/g')" "$expected"
  assert_contains "$(mem doctor)" "$TMP/nowhere/* is missing"
  rm -r "$HOME/trees"
  grouped rook "$PWD"
  mem maintain
  assert_contains "$(known)" mole
}

@test "set-up and doctor name a file of Codex that cannot be read, until it can" {
  grouped otter "$PWD"
  grouped $'caf\351' "$PWD"
  assert_contains "$(mem setup codex --follow 2>&1)" "MEMORY.md is not UTF-8"
  assert_contains "$(mem doctor)" "MEMORY.md could not all be imported"
  rm "$HOME/.codex/memories/MEMORY.md"
  grouped otter "$PWD"
  mem maintain
  assert_contains "$(known)" otter
  refute_contains "$(mem doctor)" MEMORY.md
}

@test "--follow needs an agent" {
  run -2 mem setup --follow
  assert_contains "$output" "need an agent's name"
}
