#!/usr/bin/env bats

load support/sandbox

@test "redaction removes every planted secret and leaves ordinary developer text alone" {
  py props/redaction.py
}
