"""Solves A x = 1 from file to file as a SciPy user would, with LAPACK's banded Cholesky: `solver_scipy.py A OUT`.

It checks nothing, and gives no backward error, condition or log-determinant.
"""

import sys

import numpy as np
from scipy.linalg import solveh_banded

source, target = sys.argv[1:]
if source.endswith(".mtx"):
    from scipy.io import mmread, mmwrite

    matrix = mmread(source, spmatrix=False)
    below = matrix.row >= matrix.col
    columns = matrix.col[below]
    offsets = matrix.row[below] - columns
    band = np.zeros((offsets.max() + 1, matrix.shape[0]), order="F")
    band[offsets, columns] = matrix.data[below]
else:
    arrays = np.load(source)
    diagonal, lower = arrays["diagonal"], arrays["lower"]
    blocks, size, _ = diagonal.shape
    stacked = np.zeros((blocks, size, 2 * size))
    for j in range(size):
        stacked[:, j, : size - j] = diagonal[:, j:, j]
        stacked[:-1, j, size - j : 2 * size - j] = lower[:, :, j]
    band = stacked.reshape(-1, 2 * size).T

x = solveh_banded(band, np.ones(band.shape[1]), lower=True, overwrite_ab=True, check_finite=False)
if source.endswith(".mtx"):
    mmwrite(target, x[:, None])
else:
    np.save(target, x)
