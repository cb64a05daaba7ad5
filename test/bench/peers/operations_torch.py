"""Median milliseconds of PyTorch's matrix product. Arguments: DEVICE PRECISION:M:N:K ..."""
import statistics
import sys
import time

import torch

device = sys.argv[1]
wait = torch.cuda.synchronize if device == "cuda" else lambda: None
for case in sys.argv[2:]:
    precision, *sizes = case.split(":")
    m, n, k = map(int, sizes)
    torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
    dtype = getattr(torch, "float32" if precision == "tf32" else precision)
    a, b, out = (torch.rand(shape, dtype=dtype, device=device) for shape in [(m, k), (k, n), (m, n)])
    times = []
    for _ in range(15):
        wait()
        start = time.perf_counter()
        torch.mm(a, b, out=out)
        wait()
        times.append((time.perf_counter() - start) * 1000)
    print(statistics.median(times))
