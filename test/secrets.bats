#!/usr/bin/env bats
load support/sandbox
load support/notes
load support/fakes

@test "redaction removes every planted secret and leaves ordinary developer text alone" {
  py props/redaction.py
}

@test "no secret in a memory, note, transcript, doc, import or prompt is written, printed or sent" {
  start_fake_mem0
  start_fake_embedder
  py trials/leaks.py
}

@test "a store says that it replaced a secret, and keeps hashes, UUIDs and paths" {
  kept='commit 9fceb02d0ae598e95dc970b74767f19372d61af8, run 123e4567-e89b-12d3-a456-426614174000, /etc/ssl/private/key.pem'
  assert_contains "$(mem-store "Connect to postgres://app:$((9137 * 7))xQz@db/app, $kept" 2>&1)" "[REDACTED] stands for a secret in 1 memory"
  assert_equal "$(recalled connect)" "Connect to postgres://app:[REDACTED]@db/app, $kept"
}

@test "a label takes a value that looks like a secret, and leaves a name or a port" {
  mem-store "Staging: the password is actually Xk$((9137 * 7))mPq, and its Kubernetes secret is tls-shop-2027"
  assert_equal "$(recalled staging)" "Staging: the password is actually [REDACTED], and its Kubernetes secret is tls-shop-2027"
  mem-store 'Start it with docker run --name mysql -p3307:3306 mysql:9'
  assert_equal "$(recalled docker)" 'Start it with docker run --name mysql -p3307:3306 mysql:9'
}

@test "a device's password, and one with a dot near its end, are replaced" {
  for text in 'expect "assword:"; send "@@\r"' 'snmpwalk -v3 -u ops -a SHA -A @@ -x AES -X @@ sw1' 'пароль @@' 'vm password @@ ip 10.0.4.12'; do
    path=$(mem-store "${text//@@/$((9137 * 7))Rt.q}" --json --quiet | json 'j["path"]')
    assert_contains "$(cat "$path")" "${text//@@/[REDACTED]}"
  done
}

@test "the name of a secret or of a password manager stays" {
  for text in 'ARN=arn:aws:secretsmanager:eu-west-1:111122223333:secret:app-Ab12Cd' 'Password manager: 1Password8'; do
    assert_contains "$(mem-store "$text" --json)" "$text"
  done
}

# shellcheck disable=SC2016  # the commands are text
@test "what a command gives to a secret store on stdin stays out of history, whatever it looks like" {
  commands=(
    'echo @@ | gh secret set A' 'echo -n "@@ too" | base64 | REPO="a/b" npx wrangler secret put A'
    "printf '%s' '\$@@' | kubectl create secret generic a --from-file=k=/dev/stdin" 'echo "@@:x" | sudo -u root -S ls'
    '(echo @@; echo @@) | smbpasswd -s bob' 'yes @@ | passwd bob' "echo @@ | ssh db 'docker login --password-stdin'"
    'gh secret set A <<< "@@"' 'pass insert a < <(echo @@)' 'T=@@; echo "$T" | gh secret set A'
    $'gh secret set A <<\'EOF\'\n@@\nEOF' $'cat <<EOF | docker secret create a -\n@@\nEOF'
    "echo $(printf '@@%.0s' {1..3000}) | gh secret set LONG"
  )
  python3 -c '
import json, sys
for command in sys.argv[1:]:
    print(json.dumps({"role": "user", "content": "Please run this:\n" + command}))
    print(json.dumps({"role": "assistant", "content": "Done.", "actions": [{"tool": "Bash", "command": command}]}))
' "${commands[@]//@@/plumotter}" >"$TMP/s1.jsonl"
  mem-capture "$TMP/s1.jsonl" --quiet
  assert_equal "$(grep -rla plumotter "$HOME")" ""
  assert_contains "$(grep -rh '"actions"' "$HOME/.local/state")" 'echo [REDACTED] | gh secret set LONG'
}

@test "a word that looks like a password goes from a line about a login, and a host, a version or a hash stays" {
  for text in 'mdp du serveur : @@' 'ssh root@10.0.0.4, then @@ when asked' 'Connector keystorePass="@@"' \
    'netsh wlan set hostednetwork ssid=Lab key=@@' 'The password, if I remember, might be @@ or so'; do
    assert_contains "$(cat "$(mem-store "${text//@@/otter.$((9137 * 7))x}" --json --quiet | json 'j["path"]')")" "${text//@@/[REDACTED]}"
  done
  kept='Log in as jsmith42 on web-prod-2 with Chrome120, since the password fix 3f9a1c2 is only in v2.14.0'
  assert_contains "$(mem-store "$kept" --json)" "$kept"
}

@test "a secret that an earlier memkit staged goes at the next capture, also if its transcript has expired" {
  say() { printf '{"role": "user", "content": "%s"}\n' "$2" >>"$TMP/$1.jsonl"; }
  say gone 'The walrus mdp is PLACE'
  mem-capture "$TMP/gone.jsonl" --quiet
  rm "$TMP/gone.jsonl"
  python3 -c '
import pathlib, sqlite3, sys
vault = pathlib.Path(sys.argv[1])
staged = vault / "stage/sessions/gone.jsonl"
staged.write_text(staged.read_text().replace("PLACE", "otter4471"))
with sqlite3.connect(vault / "capture/ledger.db") as ledger:
    ledger.execute("DELETE FROM turns WHERE hash BETWEEN 0 AND 99")' "$HOME/.local/state/memkit/vaults/default"
  say new 'About the heron'
  mem-capture "$TMP/new.jsonl" --dry-run --quiet
  assert_contains "$(mem-recall --history walrus --all-projects)" otter4471
  mem-capture "$TMP/new.jsonl" --quiet
  assert_contains "$(mem-recall --history walrus --all-projects)" 'The walrus mdp is [REDACTED]'
  assert_equal "$(grep -rla otter4471 "$HOME")" ""
}
