"""Exact nearest neighbours by blocked float32 matrix products."""

import numpy as np

from sottovoce.core.types import Floats, Ints
from sottovoce.language.vectors import UNKNOWN, WordVectors

# A block of scores stays in the processor's cache between the product and the search for its best.
_POINTS_PER_BLOCK = 1024
_WORDS_PER_BLOCK = 2048


def nearest(vectors: WordVectors, points: Floats, count: int = 1) -> Ints:
    """For each point, the ids of the `count` nearest words, nearest first. Meant for a small count."""
    # |p - v|^2 = |p|^2 - 2 (p.v - |v|^2 / 2), so the nearest word has the largest bracket.
    return best_by_product(vectors.matrix, points, count, vectors.squared_norms / 2)


def known_ids(vectors: WordVectors, ids: Ints) -> Ints:
    """The ids, with the word nearest the centroid standing in for unknown ones."""
    if UNKNOWN not in ids:
        return ids
    return np.where(ids == UNKNOWN, nearest(vectors, vectors.centroid[None])[0, 0], ids)


def best_by_product(matrix: Floats, points: Floats, count: int = 1, offsets: Floats | None = None) -> Ints:
    """For each point, the rows whose dot product with it, less their offset, is largest."""
    points = np.asarray(points, np.float32)
    found = np.empty((len(points), count), np.int64)
    for start in range(0, len(points), _POINTS_PER_BLOCK):
        block = slice(start, start + _POINTS_PER_BLOCK)
        found[block] = _best_for_block(matrix, points[block], count, offsets)
    return found


def _best_for_block(matrix: Floats, points: Floats, count: int, offsets: Floats | None) -> Ints:
    rows = np.arange(len(points))
    step = _WORDS_PER_BLOCK * (_POINTS_PER_BLOCK // len(points))
    space = np.empty(len(points) * min(step, len(matrix)), np.float32)
    ids, scores = [], []
    for start in range(0, len(matrix), step):
        words = matrix[start : start + step]
        closeness = space[: len(points) * len(words)].reshape(len(points), len(words))
        np.matmul(points, words.T, out=closeness)
        if offsets is not None:
            closeness -= offsets[start : start + step]
        for _ in range(count):
            best = closeness.argmax(axis=1)
            ids.append(best + start)
            scores.append(closeness[rows, best])
            closeness[rows, best] = -np.inf
    order = np.argsort(-np.stack(scores, axis=1), axis=1, kind="stable")[:, :count]
    return np.take_along_axis(np.stack(ids, axis=1), order, axis=1)
