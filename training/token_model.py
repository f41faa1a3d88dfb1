"""The first stage of the model: a logistic regression over the tokens of a block and of its ancestor elements."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from labels import Example, FloatArray
from model_file import TokenWeights
from scipy import optimize, sparse, special

# A token gets a weight only if this many sites use it, which keeps site-specific names out of the model.
MIN_SITES_PER_TOKEN = 6
L2_PENALTY = 5.0
MAX_ITERATIONS = 40
# Must equal its counterpart in `src/stages/extraction/token_scoring.rs`.
WORD_WEIGHT_SCALE = 0.5


class SparseMatrixBuilder:
    """Builds a matrix in compressed sparse row format, one row at a time."""

    def __init__(self) -> None:
        self.column_indices: list[int] = []
        self.values: list[float] = []
        self.row_offsets = [0]

    @property
    def row_count(self) -> int:
        return len(self.row_offsets) - 1

    def append_row(self, entries: list[tuple[int, float]]) -> None:
        """Appends a row with the given pairs of column index and value."""
        self.column_indices.extend(column_index for column_index, _ in entries)
        self.values.extend(value for _, value in entries)
        self.row_offsets.append(len(self.column_indices))

    def build_matrix(self, column_count: int) -> sparse.csr_matrix:
        shape = (self.row_count, column_count)
        return sparse.csr_matrix((self.values, self.column_indices, self.row_offsets), shape=shape)


class TokenModel:
    """The design matrices of all examples, from which token weights are fitted for any subset of the sites.

    Attributes:
        element_tokens: One row per distinct element and one column per token.
        block_tokens: One row per training block and one column per token.
        block_ancestors: One row per training block and one column per element, with 1 for each of its ancestors.
        block_local_ancestors: Like `block_ancestors`, but only for the two innermost ancestors.
    """

    def __init__(self, examples: list[Example]) -> None:
        self.sites_by_token: dict[int, set[str]] = defaultdict(set)
        for example in examples:
            for token in {token for block in example.blocks for token in block.iter_all_tokens()}:
                self.sites_by_token[token].add(example.page.site)
        self.tokens = sorted(token for token, sites in self.sites_by_token.items() if len(sites) >= MIN_SITES_PER_TOKEN)
        column_by_token = {token: index for index, token in enumerate(self.tokens)}

        def encode_tokens(tokens: Sequence[int], scale: float) -> list[tuple[int, float]]:
            return [(column_by_token[token], scale) for token in tokens if token in column_by_token]

        element_tokens = SparseMatrixBuilder()
        block_tokens = SparseMatrixBuilder()
        block_ancestors = SparseMatrixBuilder()
        block_local_ancestors = SparseMatrixBuilder()

        # The scales must equal those in `src/stages/extraction/token_scoring.rs`.
        @cache
        def encode_element(tokens: tuple[int, ...]) -> tuple[int, float]:
            element_tokens.append_row(encode_tokens(tokens, max(len(tokens), 1) ** -0.5))
            return element_tokens.row_count - 1, 1.0

        for block in (block for example in examples for block in example.blocks):
            word_entries = encode_tokens(block.word_tokens, WORD_WEIGHT_SCALE)
            block_tokens.append_row(word_entries + encode_tokens([block.shape_token], 1))
            ancestor_entries = list(map(encode_element, block.ancestor_tokens))
            block_ancestors.append_row(ancestor_entries)
            block_local_ancestors.append_row(ancestor_entries[:2])
        self.element_tokens = element_tokens.build_matrix(len(self.tokens))
        self.block_tokens = block_tokens.build_matrix(len(self.tokens))
        self.block_ancestors = block_ancestors.build_matrix(element_tokens.row_count)
        self.block_local_ancestors = block_local_ancestors.build_matrix(element_tokens.row_count)
        self.examples = examples

    def fit_weights(self, training_sites: set[str]) -> TokenWeights:
        """Returns the token weights that minimize the regularized log loss on the pages of `training_sites`."""
        is_training_row = [np.full(len(item.blocks), item.page.site in training_sites) for item in self.examples]
        rows = np.flatnonzero(np.concatenate(is_training_row))
        labels = np.concatenate([example.labels for example in self.examples])[rows]
        sample_weights = np.concatenate([example.weights for example in self.examples])[rows]
        element_tokens = self.element_tokens
        block_tokens = self.block_tokens[rows]
        ancestors = self.block_ancestors[rows]
        local_ancestors = self.block_local_ancestors[rows]
        is_common = [len(self.sites_by_token[token] & training_sites) >= MIN_SITES_PER_TOKEN for token in self.tokens]
        # The parameter vector has all inherited weights, followed by all local weights. Each is divided by a scale
        # that is small for a frequent token, so that the optimizer converges in fewer iterations.
        token_masses = block_tokens.T @ sample_weights + element_tokens.T @ (ancestors.T @ sample_weights)
        scales = np.tile(is_common / np.sqrt(L2_PENALTY + 0.05 * token_masses), 2)

        def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
            weights = parameters * scales
            inherited_weights, local_weights = np.split(weights, 2)
            log_odds = (
                block_tokens @ inherited_weights
                + ancestors @ (element_tokens @ inherited_weights)
                + local_ancestors @ (element_tokens @ local_weights)
            )
            log_loss = sample_weights @ (np.logaddexp(0, log_odds) - labels * log_odds)
            residuals = sample_weights * (special.expit(log_odds) - labels)
            inherited_gradient = block_tokens.T @ residuals + element_tokens.T @ (ancestors.T @ residuals)
            local_gradient = element_tokens.T @ (local_ancestors.T @ residuals)
            gradient = np.concatenate([inherited_gradient, local_gradient]) + L2_PENALTY * weights
            return log_loss + L2_PENALTY / 2 * weights @ weights, gradient * scales

        options = {"maxiter": MAX_ITERATIONS}
        result = optimize.minimize(
            compute_loss_and_gradient, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options=options
        )
        inherited_weights, local_weights = np.split(result.x * scales, 2)
        return dict(zip(self.tokens, zip(inherited_weights.tolist(), local_weights.tolist())))
