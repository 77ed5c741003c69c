"""Small fits that reach every kernel, for `dnml compile`."""

import numpy as np

from dnml.families.rank.estimator import CCA, NMF, PCA, BooleanFactorization, ConvolutiveNMF, TensorFactorization
from dnml.families.rank.simulate import make_factors, make_motifs, make_parts, make_tiles, make_views


def rehearse() -> None:
    PCA().fit(make_factors())
    CCA().fit(*make_views())
    NMF().fit(parts := make_parts())
    parts[::7, 0] = np.nan
    NMF(2).fit(parts)
    NMF().fit(make_parts(mean_count=2))
    TensorFactorization().fit(make_parts((12, 10, 8), 2))
    ConvolutiveNMF(range(1, 3)).fit(make_motifs(80, 8, 2))
    BooleanFactorization().fit(make_tiles())
