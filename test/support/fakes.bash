# Starts the fake Mem0 and the fake embedder, and controls any server built on loopback.py, which lists the faults.

# start_fake_mem0 [OPTION]...: exports MEM0_URL, MEM0_API_KEY and MEM0_USER_ID.
start_fake_mem0() {
  export MEM0_API_KEY=key-of-the-fake-server MEM0_USER_ID=tester
  serve python3 "$SUPPORT/fake_mem0.py" --key "$MEM0_API_KEY" "$@"
  export MEM0_URL=$URL
}

# start_fake_embedder [OPTION]...: exports MEM_EMBED_URL, which ends in /v1, and MEM_EMBED_MODEL.
start_fake_embedder() {
  serve python3 "$SUPPORT/fake_embedder.py" "$@"
  export MEM_EMBED_URL=$URL/v1 MEM_EMBED_MODEL=bag-of-words
}

# control URL METHOD ROUTE [NAME=VALUE]...: call /_control/ROUTE and print the reply. A value is JSON, or else text.
control() {
  python3 -X utf8 -c '
import http.client, json, sys
url, method, route, *pairs = sys.argv[1:]
body = dict(pair.split("=", 1) for pair in pairs)
for name, value in body.items():
    try:
        body[name] = json.loads(value)
    except ValueError:
        pass
server = http.client.HTTPConnection(url.split("/")[2])
server.request(method, "/_control/" + route, json.dumps(body))
reply = server.getresponse()
print(reply.read().decode(), file=sys.stdout if reply.status == 200 else sys.stderr)
sys.exit(reply.status != 200)' "$@"
}

# fault URL NAME [OPTION=VALUE]...: as in fault "$MEM0_URL" drop match="POST /memories" times=1. The name none ends it.
fault() { control "$1" POST fault "fault=$2" "${@:3}" >/dev/null; }

requests() { control "$1" GET log; }
forget_requests() { control "$1" DELETE log >/dev/null; }
mem0_rows() { control "$MEM0_URL" GET rows; }
empty_mem0() { control "$MEM0_URL" DELETE rows >/dev/null; }
