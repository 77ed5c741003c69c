"""Change points beside ruptures."""

from itertools import pairwise

import numpy as np


def f1(marks, found, n, margin=5):
    """As in van den Burg and Williams (2020): row 0 counts as a change, and a found change matches one mark at most."""

    def hits(marked):
        free, count = {0, *found}, 0
        for mark in sorted({0, *marked}):
            if near := [place for place in free if abs(place - mark) <= margin]:
                free.remove(min(near, key=lambda place: (abs(place - mark), place)))
                count += 1
        return count

    precision = hits(set().union(*marks)) / (len(found) + 1)
    recall = np.mean([hits(own) / (len(own) + 1) for own in marks])
    return 2 * precision * recall / (precision + recall)


def cover(marks, found, n):
    def overlap(a, b):
        return max((min(b, d) - max(a, c)) / (max(b, d) - min(a, c)) for c, d in pairwise([0, *found, n]))

    return np.mean([sum((b - a) * overlap(a, b) for a, b in pairwise([0, *own, n])) / n for own in marks])
