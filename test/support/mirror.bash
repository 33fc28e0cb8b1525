# Helpers for the tests that run on both the fake and the real Mem0.

assert_layers_agree() { assert_equal "$(py support/layers.py "$VAULT")" "$1"; }

# mem0 METHOD ROUTE [BODY]: call Mem0 as another client would.
mem0() {
  python3 -I -c '
import os, sys, urllib.request
method, route, *body = sys.argv[1:]
headers = {"Content-Type": "application/json", "X-API-Key": os.environ["MEM0_API_KEY"]}
request = urllib.request.Request(os.environ["MEM0_URL"] + route, body[0].encode() if body else None, headers, method=method)
print(urllib.request.urlopen(request).read().decode())' "$@"
}

# add_row TEXT [METADATA]: another client's memory. Prints the row's id.
add_row() {
  mem0 POST /memories "{\"messages\": [{\"role\": \"user\", \"content\": \"$1\"}], \"user_id\": \"$MEM0_USER_ID\",
    \"infer\": false, \"metadata\": ${2:-null}}" | json 'j["results"][0]["id"]'
}

# row ID EXPRESSION: evaluate Python on a row, named j.
row() { mem0 GET "/memories/$1" | json "$2"; }

# laptop COMMAND...: run on a second machine, whose vault changes only with send_vault.
laptop() { HOME=$TMP/laptop MEM_VAULT=$TMP/laptop/vault "$@"; }
send_vault() { rm -rf "$TMP/laptop/vault" && mkdir -p "$TMP/laptop" && cp -R "$VAULT" "$TMP/laptop/vault"; }

row_count() { mem0 GET "/memories?user_id=$MEM0_USER_ID&top_k=1000" | json 'len(j["results"])'; }
