#!/usr/bin/env bats
# Which project a turn belongs to, when its folder has changed by the time of capture.

load support/sandbox
load support/capture
load support/hooks

starts() { SESSION=$1 send claude-SessionStart "source=${2:-startup}" >/dev/null; }

# filed SESSION: the projects of its turns, with none twice in a row.
filed() { mem show "$1:0" --around 1000 --json | json '"\n".join(turn["project"] for turn in j["results"])' | uniq | paste -sd ' ' -; }

changed() { mem sessions --all-projects --json | json "' '.join(next(s for s in j['results'] if s['session'] == '$1')['files'])"; }

shop() { repo shop git@example.com:acme/shop.git && git commit --quiet --allow-empty -m start; }

# mounts NAME: puts that repository at $TMP/workspace, as a container does, and takes away the one that was there.
mounts() {
  cd "$TMP" || return
  [ ! -d workspace ] || mv workspace "$(cat mounted)"
  echo "$1" >mounted
  if [ -d "$1" ]; then mv "$1" workspace; else repo workspace "git@example.com:acme/$1.git"; fi
  cd "$TMP/workspace" || return
}

# codex_session FOLDER ORIGIN
codex_session() {
  printf '{"type": "session_meta", "payload": {"id": "c", "cwd": "%s", "git": {"repository_url": "%s"}}}\n' "$@" >"$TMP/rollout.jsonl"
  echo '{"type": "event_msg", "payload": {"type": "user_message", "message": "hello"}}' >>"$TMP/rollout.jsonl"
}

@test "a removed worktree's session is its repository's, with paths from the worktree, also after the cache is wiped" {
  shop
  for tree in "$TMP/beside" "$TMP/shop/trees/inside"; do
    git worktree add --quiet "$tree" && mkdir "$tree/src" && cd "$tree/src"
    starts "${tree##*/}"
    claude_session "${tree##*/}" 'Remember that refunds go through the ledger service.'
    claude_tool "${tree##*/}" Edit "file_path=$tree/src/refund.py"
    cd "$TMP/shop" && git worktree remove --force "$tree"
  done
  rm -rf "$CACHE" "$STATE"/vaults/*/hooks
  mem-capture --since 2020-01-01
  for session in beside inside; do
    assert_equal "$(filed $session) $(changed $session)" 'example.com/acme/shop src/refund.py'
  done
  assert_contains "$(mem-recall ledger)" 'ledger service'
}

@test "without its own hooks, a removed worktree is known by its place, by git, or by another session's hooks" {
  shop
  for tree in shop/.claude/worktrees/claude shop/.worktrees/hidden visited deleted; do
    git worktree add --quiet "$TMP/$tree" && cd "$TMP/$tree"
    [ $tree != visited ] || starts other
    claude_tool "${tree##*/}" Edit "file_path=$PWD/src/tax.py"
    cd "$TMP/shop"
    if [ $tree = deleted ]; then rm -rf "$TMP/deleted"; else git worktree remove "$TMP/$tree"; fi
  done
  mem-capture
  for session in claude hidden visited deleted; do
    assert_equal "$(filed $session) $(changed $session)" 'example.com/acme/shop src/tax.py'
  done
}

@test "a removed sub-folder is no worktree, and a removed folder that nothing speaks for keeps its path" {
  shop
  for folder in shop/old shop-old; do
    mkdir "$TMP/$folder" && cd "$TMP/$folder"
    claude_tool "${folder##*/}" Edit "file_path=$PWD/a.py"
    cd "$TMP" && rmdir "$folder"
  done
  mem-capture
  assert_equal "$(filed old) $(changed old)" 'example.com/acme/shop old/a.py'
  assert_equal "$(filed shop-old)" "$TMP/shop-old"
}

@test "repositories that take turns at one path each keep their turns, also those of one resumed session" {
  mounts blog && mounts payments
  starts s && claude_session s 'Remember that the card fee is 1.4 percent.' Noted.
  mounts blog
  claude_session s 'now the blog' # some clients date a prompt before its hook runs
  SESSION=s prompt 'now the blog'
  claude_tool s Bash command=make
  mounts third
  mem-capture --since 2020-01-01
  assert_equal "$(filed s)" 'example.com/acme/payments example.com/acme/blog'
  assert_equal "$(mem show s:2 --around 9 --json | json 'j["results"][2]["project"]')" example.com/acme/blog
  refute_contains "$(send claude-SessionStart)$(mem-recall --history 'card fee')" 'card fee'
}

@test "an excluded repository stays out when another has taken its path, and does not keep that one out" {
  mounts secret && starts hidden && claude_session hidden walrus
  mounts open && starts shown && claude_session shown heron
  MEM_EXCLUDE=example.com/acme/secret mem-capture
  mounts secret
  MEM_EXCLUDE=example.com/acme/secret mem-capture
  refute_stored walrus "$STATE" "$CACHE"
  assert_equal "$(filed shown)" example.com/acme/open
}

@test "turns that may be an excluded repository's, or that followed it to a scratch folder, stay out" {
  mounts secret && claude_session recloned walrus
  cd "$TMP" && rm -rf workspace && mounts secret
  repo clients/one git@example.com:acme/one.git && claude_session moved walrus
  cd "$TMP/work" && claude_session moved 'walrus again'
  assert_equal "$(MEM_EXCLUDE="example.com/acme/secret, $TMP/clients" mem-capture 2>&1)" 'nothing new'
  refute_stored walrus "$STATE" "$CACHE"
}

@test "a repository that was made after a turn does not get it, until the user joins them" {
  mounts payments && claude_session s 'Remember that the card fee is 1.4 percent.' Noted.
  mounts blog
  run mem-capture --since 2020-01-01
  assert_contains "$output" "mem project --join '$TMP/workspace (earlier)'"
  refute_contains "$(send claude-SessionStart)$(mem-recall --history 'card fee')" 'card fee'
  mem project --join "$TMP/workspace (earlier)"
  assert_contains "$(mem-recall 'card fee')" 1.4
  assert_contains "$(mem-recall --history 'card fee')" 1.4
}

@test "a session that no hook saw, resumed in a newer repository at its path, gives that only its later turns" {
  touch "$HOME/.profile"
  mounts payments && claude_session s 'about the card fee' Noted.
  sleep 1.1
  mounts blog && claude_session s 'about the blog' Noted.
  mem-capture
  assert_equal "$(filed s)" "$TMP/workspace (earlier) example.com/acme/blog"
}

@test "a session that no hook saw is kept apart once two repositories have been at its path" {
  mounts blog && mounts payments
  starts one && claude_session clear hello
  mem-capture
  claude_session unclear 'hello again'
  mounts blog
  mem-capture
  assert_equal "$(filed clear)" example.com/acme/payments
  assert_equal "$(filed unclear)" "$TMP/workspace (earlier)"
}

@test "old sessions go to a clone that nothing speaks against" {
  shop && starts today
  WHEN=2020-01-01T12:00:00Z claude_session old hello
  claude_session recent hello
  git commit --quiet --allow-empty -m later && git gc --quiet && touch new
  mem-capture
  assert_equal "$(filed old) $(filed recent)" 'example.com/acme/shop example.com/acme/shop'
}

@test "a folder that becomes a repository keeps its turns, and one with no origin loses none to its successor" {
  mkdir "$TMP/grown" && cd "$TMP/grown" && starts grown && claude_session grown 'start a project' Yes.
  repo grown git@example.com:acme/grown.git && claude_session grown thanks
  repo workspace && starts local && claude_session local hello
  mkdir "$TMP/plain" && cd "$TMP/plain" && starts plain && claude_session plain hello
  cd "$TMP" && rm -rf workspace plain
  repo workspace git@example.com:acme/blog.git && repo plain git@example.com:acme/wiki.git
  mem-capture
  assert_equal "$(filed grown)" example.com/acme/grown
  assert_equal "$(filed local), $(filed plain)" "$TMP/workspace (earlier), $TMP/plain (earlier)"
}

@test "a link that is pointed at another repository takes no turns along" {
  shop && repo blog git@example.com:acme/blog.git
  ln -s shop "$TMP/current"
  SESSION=s send claude-SessionStart "cwd=$TMP/current"
  cd "$TMP/shop" && claude_session s hello
  sed "s|$TMP/shop|$TMP/current|" "$HOME/.claude/projects/p/s.jsonl" >"$TMP/s.jsonl"
  rm "$TMP/current" && ln -s blog "$TMP/current"
  mem-capture "$TMP/s.jsonl"
  assert_equal "$(filed s)" example.com/acme/shop
}

@test "the repository that a transcript names counts for its own folder only, and its credentials are not kept" {
  mounts blog && repo other git@example.com:acme/other.git
  codex_session "$TMP/workspace" https://me:walrus@example.com/acme/payments.git
  printf '{"type": "turn_context", "payload": {"cwd": "%s"}}\n' "$TMP/other" >>"$TMP/rollout.jsonl"
  echo '{"type": "event_msg", "payload": {"type": "user_message", "message": "resumed"}}' >>"$TMP/rollout.jsonl"
  context='{"cwd": "/gone/src", "gitRoot": "/gone", "repository": "acme/Shop", "repositoryHost": "example.com"}'
  printf '{"parentId": null, "type": "%s", "data": %s}\n' session.start "{\"context\": $context}" \
    user.message '{"content": "hello"}' >"$TMP/events.jsonl"
  mem-capture "$TMP/rollout.jsonl" "$TMP/events.jsonl"
  assert_equal "$(filed c)" 'example.com/acme/payments example.com/acme/other'
  assert_equal "$(filed events)" example.com/acme/shop
  refute_stored walrus "$STATE" "$CACHE"
}

@test "a transcript's origin is the clone's own where git only expanded its short form" {
  repo shop gh:acme/shop.git
  codex_session "$PWD" https://example.com/acme/shop.git
  mem-capture "$TMP/rollout.jsonl"
  assert_equal "$(filed c)" "$(mem project --json | json 'j["project"]')"
}

@test "what is said in a scratch folder stays with the repository, however often the session is captured" {
  shop && claude_session s 'profile the import'
  for folder in "$TMP/scratch" "$TMP/scratch/deep" "$TMP" "$HOME"; do
    mkdir -p "$folder" && cd "$folder"
    claude_session s "now in $folder"
    mem-capture
  done
  claude_tool s Edit "file_path=$TMP/shop/src/import.py"
  claude_tool s Write "file_path=$HOME/probe.py"
  repo blog git@example.com:acme/blog.git && claude_session s 'now the blog'
  cd "$TMP/scratch" && claude_session s 'and back'
  mem-capture
  assert_equal "$(filed s)" 'example.com/acme/shop example.com/acme/blog'
  assert_contains "$(changed s)" "$HOME/probe.py src/import.py"
}

@test "the hooks log a session's place once, a dry run does not, and a cut line harms nothing" {
  shop
  payload claude-SessionStart | mem hook claude --dry-run
  assert_equal "$(find "$HOME" -name visits.jsonl)" ""
  starts s && mkdir src && cd src && SESSION=s prompt hello
  log=$(find "$STATE" -name visits.jsonl)
  assert_equal "$(grep -c . "$log")" 1
  printf '\n{"root": "/cu' >>"$log"
  mounts payments && starts t && claude_session t hello && mounts blog
  mem-capture
  assert_equal "$(filed t)" example.com/acme/payments
}
