"""Prints the median milliseconds of one training sample: swe_torch.py ROWS DEVICE THREADS.

The usual spectral method in PyTorch, as torch-harmonics applies it: an FFT along each row, then one batched product
with a table for each Legendre transform. The tables are random, which costs the same as the true ones.
"""

import math
import statistics
import sys
import time

import torch

rows, device, threads = int(sys.argv[1]), sys.argv[2], int(sys.argv[3])
torch.set_num_threads(threads)
torch.set_default_device(device)
torch.backends.cuda.matmul.allow_tf32 = True
degrees = math.ceil(rows / 3)
plain, meridional, zonal = torch.randn(3, degrees, degrees, rows) / rows
laplacian, damping = torch.rand(2, degrees, 1)
coriolis = torch.rand(rows, 1)


def contract(pattern, values, table):
    return torch.view_as_complex(torch.einsum(pattern, torch.view_as_real(values), table).contiguous())


def synthesis(coefficients, table):
    return contract("flmr,mlk->fkmr", coefficients, table)


def analysis(modes, table):
    return contract("fkmr,mlk->flmr", modes, table)


def to_grid(modes):
    return torch.fft.irfft(modes, n=2 * rows, norm="forward")


def tendency(state):
    potentials = state[1:] * laplacian
    along, across = synthesis(potentials, meridional), 1j * synthesis(potentials, zonal)
    u, v = to_grid(torch.stack([along[0] + across[1], across[0] - along[1]]))
    geopotential, vorticity = to_grid(synthesis(state[:2], plain))
    absolute = vorticity + coriolis
    products = [u * geopotential, u * absolute, v * geopotential, v * absolute, geopotential + (u * u + v * v) / 2]
    modes = torch.fft.rfft(torch.stack(products), norm="forward")[..., :degrees]
    along, across = analysis(modes[:4], meridional), 1j * analysis(modes[:4], zonal)
    energy = analysis(modes[4:], plain)[0]
    return torch.stack([-across[0] - along[2], -across[1] - along[3], across[3] - along[1] - laplacian * energy])


def sample():
    start = time.perf_counter()
    state = torch.randn(3, degrees, degrees, dtype=torch.complex64)
    first = to_grid(synthesis(state, plain))
    history = []
    for _ in range(24):
        newest = tendency(state)
        history = [newest, *history[:2]] if history else [newest] * 3
        state = state + 1e-3 * (23 * history[0] - 16 * history[1] + 5 * history[2])
        state[1:] *= 1 - 1e-3 * damping
    assert torch.isfinite(first + to_grid(synthesis(state, plain))).all()
    return 1000 * (time.perf_counter() - start)


with torch.inference_mode():
    print(statistics.median([sample() for _ in range(4)][1:]))
