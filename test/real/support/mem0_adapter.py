"""The real Mem0 library on a throwaway Postgres with pgvector, behind the routes of mem0_api.py.

It prints its URL when ready, has the faults and request log of loopback.py, and on SIGTERM or Ctrl-C stops Postgres and
removes its data. There is no LLM, so an add needs `"infer": false`. This starts the whole stack, once test/run --real
has installed it:

    env -i "$MEM_TEST_TOOLS/mem0/bin/python" test/real/support/mem0_adapter.py [--key KEY] [--embedder URL]
"""

import argparse
import contextlib
import os
import pwd
import signal
import subprocess
import sys
import tempfile
import threading
import time

import embedder  # first, as it makes test/support importable

# isort: split
from loopback import Server, serve
from mem0_api import Mem0Api


@contextlib.contextmanager
def postgres(folder):
    """Run Postgres on a socket in the folder, and give its connection string."""
    programs, data = embedder.TOOLS / "postgres/bin", f"{folder}/postgres"
    options = {"cwd": folder, "stdout": sys.stderr}
    if os.geteuid() == 0:  # Postgres refuses to run as root
        nobody = pwd.getpwnam("nobody")
        os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        options.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
    initdb = [programs / "initdb", "--no-sync", "--auth=trust", "--username=mem0", "--encoding=UTF8", "--no-locale"]
    subprocess.run([*initdb, data], check=True, **options)
    command = [programs / "postgres", "-D", data, "-k", folder, "--listen_addresses=", "--fsync=off"]
    with subprocess.Popen(command, **options) as server:
        try:
            while subprocess.run([programs / "pg_isready", "--quiet", "-U", "mem0", "-h", folder]).returncode:
                if server.poll() is not None:
                    sys.exit("Postgres did not start")
                time.sleep(0.05)
            yield f"host={folder} user=mem0 dbname=postgres"
        finally:
            server.send_signal(signal.SIGQUIT)


def start_embedder():
    server = Server(embedder.minilm())
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"{server.url}/v1"


def open_memory(folder, database, embedder_url):
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)
    from mem0 import Memory

    # The LLM gets the embedder's address too, so that an add with inference fails here and calls no one.
    provider = {"provider": "openai", "config": {"api_key": "none", "openai_base_url": embedder_url}}
    store = {"connection_string": database, "embedding_model_dims": embedder.DIMENSIONS}
    return Memory.from_config(
        {
            "vector_store": {"provider": "pgvector", "config": store},
            "embedder": provider,
            "llm": provider,
            "history_db_path": f"{folder}/history.db",
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--key", default="", help="the X-API-Key to demand (default: auth is disabled)")
    parser.add_argument("--embedder", help="a /v1 endpoint with 384 dimensions (default: MiniLM, in this process)")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with tempfile.TemporaryDirectory(prefix="mem0-") as folder, postgres(folder) as database:
        memory = open_memory(folder, database, options.embedder or start_embedder())

        def payloads(limit):
            return [(row.id, row.payload) for row in memory.vector_store.list(top_k=limit)[0]]

        payloads(1)  # the library makes its table on first use, which parallel requests would race to do
        with contextlib.suppress(KeyboardInterrupt):
            serve(Mem0Api(memory, payloads, options.key))


if __name__ == "__main__":
    main()
