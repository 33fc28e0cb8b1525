# The real Mem0 library, embedding model and MemPalace, for test files that have loaded the sandbox:
#
#   setup_file() { sandbox; start_mem0; }
#   teardown_file() { stop_servers_and_wait; }
#   setup() { sandbox; new_mem0_user; }
#
# mem0_adapter.py and embedder.py say how to start them outside bats.

# start_embedder: exports MEM_EMBED_URL, which ends in /v1, and MEM_EMBED_MODEL.
start_embedder() {
  serve "$MEM_TEST_TOOLS/mem0/bin/python" "$ROOT/test/real/support/embedder.py"
  export MEM_EMBED_URL=$URL/v1 MEM_EMBED_MODEL=all-MiniLM-L6-v2
}

# start_llama: the same, for e5-small-v2 on llama.cpp with its default limits.
start_llama() {
  local log=$TMP/llama.log
  "$MEM_TEST_TOOLS/llama/bin/llama-server" --model "$MEM_TEST_TOOLS/e5-small-v2.gguf" --embeddings --threads 1 \
    --host 127.0.0.1 --port 0 >"$log" 2>&1 3>&- </dev/null &
  echo $! >>"$TMP/servers"
  eventually grep -q 'all slots are idle' "$log" || fail "llama.cpp did not start: $(cat "$log")"
  MEM_EMBED_URL=$(grep -o 'http://127.0.0.1:[0-9]*' "$log" | tail -n 1)/v1
  export MEM_EMBED_URL MEM_EMBED_MODEL=e5-small-v2
}

# start_mem0 [--embedder URL]: exports MEM0_URL and MEM0_API_KEY, of the server at MEM0_TEST_URL if there is one.
start_mem0() {
  if [ -n "$MEM0_TEST_URL" ]; then
    export MEM0_URL=${MEM0_TEST_URL%/} MEM0_API_KEY=$MEM0_TEST_KEY
  else
    export MEM0_API_KEY=key-of-the-test-server
    serve "$MEM_TEST_TOOLS/mem0/bin/python" "$ROOT/test/real/support/mem0_adapter.py" --key "$MEM0_API_KEY" "$@"
    export MEM0_URL=$URL
  fi
  new_mem0_user
}

# new_mem0_user: exports a MEM0_USER_ID that has no memories, so that tests can share a server, even somebody's own.
new_mem0_user() {
  MEM0_USER_ID=memkit-test-$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')
  export MEM0_USER_ID
}

# Postgres must be gone before the runner removes its folder.
stop_servers_and_wait() {
  local pid pids
  pids=$(cat "$TMP/servers" 2>/dev/null) || return 0
  stop_servers
  for pid in $pids; do wait "$pid" || true; done
}

# use_mempalace: put the real mempalace on PATH, offline, with its model in the current HOME.
use_mempalace() {
  local models=$HOME/.cache/chroma/onnx_models/all-MiniLM-L6-v2
  mkdir -p "$models"
  ln -sfn "$MEM_TEST_TOOLS/minilm" "$models/onnx"
  ln -sf "$MEM_TEST_TOOLS/mempalace/bin/mempalace" "$TMP/bin/mempalace"
  export MEMPALACE_EMBEDDING_MODEL=minilm MEMPALACE_HUB_FORWARD=0
  export ANONYMIZED_TELEMETRY=False ORT_DISABLE_TELEMETRY=1 HF_HUB_OFFLINE=1
}
