"""all-MiniLM-L6-v2 behind an OpenAI-compatible POST /v1/embeddings. Prints its URL; has the faults of loopback.py.

Run it with the Python of the mem0 tools folder, which test/run --real installs beside the model:

    env -i "$MEM_TEST_TOOLS/mem0/bin/python" test/real/support/embedder.py
"""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "support"))

from embeddings_api import embeddings_api
from loopback import serve

TOOLS = Path(sys.prefix).parent
DIMENSIONS = 384
LONGEST = 256  # tokens, as the model is published


def minilm():
    """Load the model, and return the application."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import numpy
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(TOOLS / "minilm/tokenizer.json"))
    tokenizer.enable_truncation(LONGEST)
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # idle worker threads spin, and would slow the command being timed
    model = onnxruntime.InferenceSession(str(TOOLS / "minilm/model.onnx"), options, ["CPUExecutionProvider"])

    def vector(text):
        ids = numpy.array([tokenizer.encode(text).ids], dtype=numpy.int64)
        feed = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        mean = model.run(None, feed)[0][0].mean(axis=0)
        return (mean / numpy.linalg.norm(mean)).tolist()

    return embeddings_api(lambda texts: [vector(text) for text in texts])


if __name__ == "__main__":
    serve(minilm())
