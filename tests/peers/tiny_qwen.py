"""Writes a random Qwen3-VL of a few hundred kilobytes, which LLaMA-Factory can tune on a CPU.

tiny_qwen.py FOLDER
"""

import sys

import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

WIDTH = 32
MARKS = ["im_start", "im_end", "vision_start", "vision_end", "image_pad", "video_pad"]


def main(folder: str) -> None:
    vocabulary = {letter: index for index, letter in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = transformers.Qwen2Tokenizer(vocab=vocabulary, merges=[])
    tokenizer.add_tokens([f"<|{mark}|>" for mark in MARKS], special_tokens=True)
    number = {mark: tokenizer.convert_tokens_to_ids(f"<|{mark}|>") for mark in MARKS}
    transformers.Qwen3VLProcessor(
        image_processor=transformers.Qwen2VLImageProcessor(patch_size=16),
        video_processor=transformers.Qwen3VLVideoProcessor(),
        tokenizer=tokenizer,
    ).save_pretrained(folder)
    sizes = {"hidden_size": WIDTH, "intermediate_size": WIDTH}
    configuration = transformers.Qwen3VLConfig(
        text_config=sizes
        | {
            "vocab_size": len(tokenizer),
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "head_dim": 16,
            "rope_parameters": {"rope_type": "default", "mrope_section": [4, 2, 2]},
        },
        vision_config=sizes
        | {"depth": 1, "num_heads": 2, "out_hidden_size": WIDTH, "deepstack_visual_indexes": [0]},
        image_token_id=number["image_pad"],
        video_token_id=number["video_pad"],
        vision_start_token_id=number["vision_start"],
        vision_end_token_id=number["vision_end"],
    )
    torch.manual_seed(0)
    transformers.Qwen3VLForConditionalGeneration(configuration).save_pretrained(folder)


if __name__ == "__main__":
    main(sys.argv[1])
