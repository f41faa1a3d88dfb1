"""Trains the model of main mode, and prints its cross-validated scores on held-out sites.

A source contains one directory per data set, with pairs of NAME.html and NAME.json. Each JSON file has the page's
`url`, its `kind`, and the labels that `scoring.py` documents.
"""

import argparse
import gc
import json
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import model_file
import numpy as np
from augmentation import augment_pages
from catboost import CatBoost
from corpus import FOLD_COUNT, Page, read_pages
from labels import Example, build_example
from numpy.typing import NDArray
from sampler import (
    PROJECT_ROOT,
    read_feature_count,
    sample_blocks,
    sample_features,
    sample_markdown,
)
from scoring import SetScores, render_text
from threadpoolctl import threadpool_limits
from token_model import TokenModel

CATBOOST_PARAMETERS = {
    "loss_function": "CrossEntropy",
    # Must be a multiple of `TREES_PER_GROUP` in `src/stages/extraction/model.rs`.
    "iterations": 400,
    "depth": model_file.TREE_DEPTH,
    "learning_rate": 0.07,
    "l2_leaf_reg": 20,
    "rsm": 0.12,
    "subsample": 0.3,
    "border_count": 32,
    "leaf_estimation_iterations": 1,
    "random_seed": 1,
    "verbose": 0,
    "allow_writing_files": False,
}
# Forums are underrepresented, and their posts resemble the comments that other pages drop.
TREE_WEIGHTS_BY_KIND = {"forum": 2.0}


class Trainer:
    """Labels the blocks of all pages once, and fits the model on any subset of the folds."""

    def __init__(self, pages: list[Page], temporary_directory: Path) -> None:
        self.temporary_directory = temporary_directory
        self.header = model_file.serialize_header(read_feature_count())
        original_examples = self.build_examples(pages)
        self.token_model = TokenModel(original_examples)
        self.examples = original_examples + self.build_examples(list(augment_pages(pages, temporary_directory)))
        self.get_model_without_trees = cache(self.fit_model_without_trees)

    def build_examples(self, pages: list[Page]) -> list[Example]:
        # Tokens and texts do not depend on the model, so an empty model is sufficient.
        empty_model = self.header + model_file.serialize_token_table({})
        return list(map(build_example, pages, sample_blocks(empty_model, pages)))

    def fit_model_without_trees(self, held_out_folds: frozenset[int]) -> bytes:
        """Returns a model file with token weights that are fitted on all folds except `held_out_folds`."""
        training_sites = {example.page.site for example in self.examples if example.page.fold not in held_out_folds}
        return self.header + model_file.serialize_token_table(self.token_model.fit_weights(training_sites))

    def fit_model(self, held_out_folds: frozenset[int]) -> bytes:
        """Returns a model file that is fitted on all folds except `held_out_folds`.

        The trees must learn how reliable the token weights are on unseen sites. The features of each fold are
        therefore computed with token weights that were fitted without that fold.
        """
        examples: list[Example] = []
        features: list[NDArray[np.uint8]] = []
        for fold in sorted(set(range(FOLD_COUNT)) - held_out_folds):
            fold_examples = [example for example in self.examples if example.page.fold == fold and example.blocks]
            token_model = self.get_model_without_trees(held_out_folds | {fold})
            matrices = sample_features(token_model, [example.page for example in fold_examples])
            features += [matrix[example.block_indices] for matrix, example in zip(matrices, fold_examples)]
            examples += fold_examples
        labels = np.concatenate([example.labels for example in examples])
        weights = [example.weights * TREE_WEIGHTS_BY_KIND.get(example.page.labels["kind"], 1) for example in examples]
        booster = CatBoost(CATBOOST_PARAMETERS)
        booster.fit(
            np.concatenate(features).astype(np.float32, order="F"), labels, sample_weight=np.concatenate(weights)
        )
        export_path = self.temporary_directory / "trees.json"
        booster.save_model(export_path, format="json")
        trees = model_file.serialize_trees(json.loads(export_path.read_text()))
        return self.get_model_without_trees(held_out_folds) + trees


def run_cross_validation(trainer: Trainer, pages: list[Page], artifact_directory: Path | None) -> None:
    """Scores each fold with a model that is fitted on the other folds, and prints the scores of each set.

    If `artifact_directory` is set, writes the model of each fold and the Markdown of each page to it.
    """
    scores_by_set: dict[str, SetScores] = defaultdict(SetScores)
    for fold in range(FOLD_COUNT):
        model = trainer.fit_model(frozenset({fold}))
        test_pages = [page for page in pages if page.fold == fold]
        for markdown, page in zip(sample_markdown(model, test_pages), test_pages):
            scores_by_set[page.set_name].add_text(render_text(markdown), page.labels, page.optional_texts)
            if artifact_directory:
                (artifact_directory / f"{page.set_name}-{page.path.stem}.md").write_bytes(markdown.encode())
        if artifact_directory:
            (artifact_directory / f"fold-{fold}.bin").write_bytes(model)
    for set_name, scores in sorted(scores_by_set.items()):
        print(f"{set_name}: {scores.format_summary()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="directories or tar archives of labelled pages")
    default_output = PROJECT_ROOT / "src/stages/extraction/model.bin"
    parser.add_argument("--output", type=Path, default=default_output, help="the path of the model file to write")
    parser.add_argument("--keep", type=Path, help="a directory in which to save each fold's model and scored Markdown")
    args = parser.parse_args()
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    # The examples are millions of objects without cycles, which the collector would traverse repeatedly.
    gc.disable()
    # The result of a parallel dot product depends on the number of threads.
    with tempfile.TemporaryDirectory() as temporary_directory, threadpool_limits(1, "blas"):
        pages = read_pages(args.sources, Path(temporary_directory))
        trainer = Trainer(pages, Path(temporary_directory))
        args.output.write_bytes(trainer.fit_model(held_out_folds=frozenset()))
        print(f"wrote {args.output}", flush=True)
        run_cross_validation(trainer, pages, args.keep)


if __name__ == "__main__":
    main()
