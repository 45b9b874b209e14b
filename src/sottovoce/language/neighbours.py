"""Exact nearest neighbours by blocked float32 matrix products."""

import numpy as np

from sottovoce.core.types import Floats, Ints
from sottovoce.language.vectors import WordVectors

# A block of scores stays in the processor's cache between the product and the search for its best.
_POINTS_PER_BLOCK = 1024
_WORDS_PER_BLOCK = 2048


def nearest(vectors: WordVectors, points: Floats, count: int = 1) -> Ints:
    """For each point, the ids of the `count` nearest words, nearest first. Meant for a small count."""
    points = np.asarray(points, np.float32)
    found = np.empty((len(points), count), np.int64)
    for start in range(0, len(points), _POINTS_PER_BLOCK):
        block = slice(start, start + _POINTS_PER_BLOCK)
        found[block] = _nearest_to_block(vectors, points[block], count)
    return found


def _nearest_to_block(vectors: WordVectors, points: Floats, count: int) -> Ints:
    # |p - v|^2 = |p|^2 - 2 (p.v - |v|^2 / 2), so the nearest word has the largest bracket.
    rows = np.arange(len(points))
    step = _WORDS_PER_BLOCK * (_POINTS_PER_BLOCK // len(points))
    space = np.empty(len(points) * min(step, len(vectors)), np.float32)
    ids, scores = [], []
    for start in range(0, len(vectors), step):
        words = vectors.matrix[start : start + step]
        closeness = space[: len(points) * len(words)].reshape(len(points), len(words))
        np.matmul(points, words.T, out=closeness)
        closeness -= vectors.squared_norms[start : start + step] / 2
        for _ in range(count):
            best = closeness.argmax(axis=1)
            ids.append(best + start)
            scores.append(closeness[rows, best])
            closeness[rows, best] = -np.inf
    order = np.argsort(-np.stack(scores, axis=1), axis=1, kind="stable")[:, :count]
    return np.take_along_axis(np.stack(ids, axis=1), order, axis=1)
