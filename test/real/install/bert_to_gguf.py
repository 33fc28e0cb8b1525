"""Downloads a BERT embedding model and writes it in llama.cpp's format: bert_to_gguf.py REPOSITORY FILE"""

import json
import sys
from pathlib import Path

import gguf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file


def spelled(token):
    """WordPiece marks the pieces that continue a word, and llama.cpp those that start one."""
    if token.startswith("[") and token.endswith("]"):
        return token
    return token[2:] if token.startswith("##") else "\u2581" + token


def convert(repository, path):
    config = json.loads(Path(hf_hub_download(repository, "config.json")).read_text())
    tokens = Path(hf_hub_download(repository, "vocab.txt")).read_text(encoding="utf-8").split("\n")[:-1]
    writer = gguf.GGUFWriter(path, "bert")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_tokenizer_model("bert")
    writer.add_token_list([spelled(token) for token in tokens])
    writer.add_token_type_count(config["type_vocab_size"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for name, tensor in load_file(hf_hub_download(repository, "model.safetensors")).items():
        if not name.startswith(("pooler.", "embeddings.position_ids")):
            writer.add_tensor(names.get_name(name, (".weight", ".bias")), tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*sys.argv[1:])
