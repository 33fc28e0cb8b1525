# Installs Mem0's library, Postgres with pgvector, llama.cpp, two embedding models and MemPalace. Sourced by test/run --real.

install_postgres() { install_conda postgres "$@"; }

# install_gguf REPOSITORY: gives $MEM_TEST_TOOLS/NAME.gguf, for llama.cpp.
install_gguf() {
  HF_HUB_DISABLE_TELEMETRY=1 "$MEM_TEST_TOOLS/gguf/bin/python" "$(dirname "${BASH_SOURCE[0]}")/bert_to_gguf.py" \
    "$1" "$MEM_TEST_TOOLS/${1#*/}.gguf"
}

# install_model REPOSITORY FILE...: all in one flat folder, the way MemPalace's Chroma wants them.
install_model() {
  mkdir -p "$MEM_TEST_TOOLS/minilm"
  HF_HUB_DISABLE_TELEMETRY=1 "$MEM_TEST_TOOLS/mem0/bin/python" -c '
import os, shutil, sys
from huggingface_hub import hf_hub_download
folder, repository, *names = sys.argv[1:]
for name in names:
    shutil.copyfile(hf_hub_download(repository, name), os.path.join(folder, os.path.basename(name)))' "$MEM_TEST_TOOLS/minilm" "$@"
}

# tokenizers 1.0 dropped calls that both Chroma and our embedder make.
pip_tool mem0 mem0ai==2.2.1 'psycopg[binary,pool]' onnxruntime 'tokenizers<1' huggingface_hub
once postgres install_postgres postgresql pgvector
once minilm install_model Xenova/all-MiniLM-L6-v2 \
  onnx/model.onnx config.json special_tokens_map.json tokenizer_config.json tokenizer.json vocab.txt
once llama install_conda llama 'llama.cpp=*=cpu*'
pip_tool gguf gguf safetensors huggingface_hub
once e5 install_gguf intfloat/e5-small-v2
pip_tool mempalace mempalace==3.11.0 'tokenizers<1'
