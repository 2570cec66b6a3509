"""Drawing rows so that every class keeps its share."""

import numpy as np

from ladlang.values import Dataset
from ladlang.values.arrays import Ints


def stratified_order(dataset: Dataset, seed: int) -> Ints:
    """The rows shuffled within each class, class after class. Any evenly spaced choice is stratified."""
    shuffled = np.random.default_rng(seed).permutation(len(dataset))
    if dataset.label is None:
        return shuffled
    return shuffled[np.argsort(dataset.column(dataset.label).codes()[shuffled], kind="stable")]
