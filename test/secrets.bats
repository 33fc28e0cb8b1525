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
