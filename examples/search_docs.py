"""Indexes a documentation site with an embedding model, and answers a query with links to its sections.

    pip install ./python huggingface_hub numpy onnxruntime tokenizers
    python examples/search_docs.py html/library https://docs.python.org/3.11/library/ "delete a directory tree"
"""

import sys
from pathlib import Path
from urllib.parse import quote, urljoin

import downspout
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

MAX_TOKENS = 256

tokenizer_path = hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json")
tokenizer_config = Tokenizer.from_file(tokenizer_path)
tokenizer_config.truncation = tokenizer_config.padding = None
tokenizer = tokenizer_config.compile()
model = InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))


def embed_text(text: str) -> NDArray[np.float32]:
    """Returns the mean of the token embeddings of `text`, as a unit vector."""
    ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    vector = model.run(None, inputs)[0][0].mean(axis=0)
    return np.asarray(vector / np.linalg.norm(vector), dtype=np.float32)


directory, site_url, query = sys.argv[1:]
options = downspout.Options(mode="main", links=False)
chunks: list[downspout.Chunk] = []
for path in sorted(Path(directory).rglob("*.html")):
    url = urljoin(site_url, quote(path.relative_to(directory).as_posix()))
    chunks += downspout.to_chunks(path.read_bytes(), MAX_TOKENS, options, url=url, tokenizer=tokenizer_path, overlap=32)

scores = np.stack([embed_text(chunk.markdown) for chunk in chunks]) @ embed_text(query)
for index in np.argsort(-scores)[:3]:
    print(f"{scores[index]:.2f} {chunks[index].link}\n     {' > '.join(chunks[index].headings)}")
