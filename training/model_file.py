"""Serializes the model in the format that `src/stages/extraction/model.rs` documents and reads."""

import struct
from typing import Any

# These five constants must equal their counterparts in `model.rs`.
MAGIC_BYTES = b"DSMAIN1"
SLOT_INDEX_BITS = 16
TREE_DEPTH = 6
WEIGHT_SCALE = 32
LEAF_SCALE = 4096

MAX_INT8 = 127
MAX_INT16 = 32767
# A split that is false for every row, because no feature value exceeds 255.
PADDING_SPLIT = (0, 255)

# Maps each token to its inherited weight and its local weight.
TokenWeights = dict[int, tuple[float, float]]


def quantize_value(value: float, scale: int, max_magnitude: int) -> int:
    """Returns `value` multiplied by `scale`, rounded and clamped to `max_magnitude`."""
    return max(-max_magnitude, min(max_magnitude, round(value * scale)))


def serialize_header(feature_count: int) -> bytes:
    return MAGIC_BYTES + bytes([feature_count])


def serialize_token_table(weights: TokenWeights) -> bytes:
    """Returns a hash table of `weights` with linear probing."""
    slots = [b""] * (1 << SLOT_INDEX_BITS)
    quantized = {
        token: [quantize_value(weight, WEIGHT_SCALE, MAX_INT8) for weight in pair] for token, pair in weights.items()
    }
    # A load factor of at most 0.5 keeps probe sequences short, so the tokens with the smallest weights may be omitted.
    tokens_by_magnitude = sorted(quantized, key=lambda token: (-sum(map(abs, quantized[token])), token))
    for token in tokens_by_magnitude[: len(slots) // 2]:
        if not any(quantized[token]):
            continue
        slot_index = token >> (32 - SLOT_INDEX_BITS)
        while slots[slot_index]:
            slot_index = (slot_index + 1) % len(slots)
        slots[slot_index] = struct.pack("<Hbb", token & 0xFFFF, *quantized[token])
    return b"".join(slot or bytes(4) for slot in slots)


def serialize_trees(catboost_model: dict[str, Any]) -> bytes:
    """Returns the trees of `catboost_model`, which is in CatBoost's JSON format."""
    scale, (bias,) = catboost_model["scale_and_bias"]
    serialized = b""
    for tree in catboost_model["oblivious_trees"]:
        splits = [(split["float_feature_index"], int(split["border"])) for split in tree["splits"]]
        leaves = [quantize_value(scale * leaf + bias, LEAF_SCALE, MAX_INT16) for leaf in tree["leaf_values"]]
        # A shallow tree is padded to the full depth.
        splits += [PADDING_SPLIT] * (TREE_DEPTH - len(splits))
        leaves += [0] * ((1 << TREE_DEPTH) - len(leaves))
        serialized += bytes(byte for split in splits for byte in split) + struct.pack(f"<{len(leaves)}h", *leaves)
        # The bias is added only to the leaves of the first tree.
        bias = 0
    return serialized
