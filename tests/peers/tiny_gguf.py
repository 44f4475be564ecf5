"""Writes a vision-language model of a few hundred kilobytes for llama.cpp's server.

    tiny_gguf.py FOLDER ANSWER CONTINUATION

Its layers are zero, so each token depends on the last alone, and its replies are known: it answers
ANSWER to any question, and goes on with CONTINUATION from any unfinished answer.
"""

import sys
from pathlib import Path

import numpy as np
from gguf import GGUFWriter, TokenType

WIDTH = 32
IMAGE_SIDE, PATCH_SIDE = 32, 8
TURN = "<|assistant|>"
TEMPLATE = (
    "{% for message in messages %}<|{{ message.role }}|>{{ message.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}" + TURN + "{% endif %}"
)


def save(writer: GGUFWriter, tensors: dict[str, np.ndarray]) -> None:
    for name, tensor in tensors.items():
        writer.add_tensor(name, tensor.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_language(path: Path, answer: str, continuation: str) -> None:
    special = ["<unk>", "<s>", "</s>", TURN]
    replies = [text.replace(" ", "▁") for text in (answer, continuation)]
    tokens = special + replies + [f"<0x{byte:02X}>" for byte in range(256)]
    writer = GGUFWriter(path, "llama")
    writer.add_context_length(16384)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [TokenType.CONTROL] * len(special) + [TokenType.NORMAL] * 2 + [TokenType.BYTE] * 256
    )
    writer.add_chat_template(TEMPLATE)

    # One dimension stands for each state: mid-answer, at the start of a turn, and finished.
    embedding, output = np.zeros((2, len(tokens), WIDTH))
    states = {TURN: 1, replies[0]: 2, replies[1]: 2}
    for row, token in enumerate(tokens):
        embedding[row, states.get(token, 0)] = 1
    for state, token in enumerate([replies[1], replies[0], "</s>"]):
        output[tokens.index(token), state] = 10
    tensors = {"token_embd.weight": embedding, "output.weight": output}
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        tensors[f"{name}.weight"] = np.ones(WIDTH)
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        tensors[f"blk.0.{name}.weight"] = np.zeros((WIDTH, WIDTH))
    save(writer, tensors)


def write_vision(path: Path) -> None:
    writer = GGUFWriter(path, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("mlp")
    writer.add_vision_image_size(IMAGE_SIDE)
    writer.add_vision_patch_size(PATCH_SIDE)
    writer.add_vision_embedding_length(WIDTH)
    writer.add_vision_feed_forward_length(WIDTH)
    writer.add_vision_projection_dim(WIDTH)
    writer.add_vision_block_count(1)
    writer.add_vision_head_count(1)
    writer.add_vision_attention_layernorm_eps(1e-5)
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    tensors = {
        "v.class_embd": np.zeros(WIDTH),
        "v.patch_embd.weight": np.zeros((WIDTH, 3, PATCH_SIDE, PATCH_SIDE)),
        "v.position_embd.weight": np.zeros(((IMAGE_SIDE // PATCH_SIDE) ** 2 + 1, WIDTH)),
    }
    linear = ("attn_q", "attn_k", "attn_v", "attn_out", "ffn_up", "ffn_down")
    for name in [f"v.blk.0.{layer}" for layer in linear] + ["mm.0", "mm.2"]:
        tensors[f"{name}.weight"] = np.zeros((WIDTH, WIDTH))
        tensors[f"{name}.bias"] = np.zeros(WIDTH)
    for name in ("v.blk.0.ln1", "v.blk.0.ln2"):
        tensors[f"{name}.weight"], tensors[f"{name}.bias"] = np.ones(WIDTH), np.zeros(WIDTH)
    save(writer, tensors)


if __name__ == "__main__":
    write_language(Path(sys.argv[1], "tiny.gguf"), sys.argv[2], sys.argv[3])
    write_vision(Path(sys.argv[1], "vision.gguf"))
