# Poisson's equation on a 64 × 64 grid, with a source beside a sink. The solver finds the blocks by itself.
name: poisson
time: '00:05:00'
groups:
  - workload:
      kind: solve
      matrix: ../data/poisson.mtx.gz
      rhs: ../data/poisson-source.npy
      out: potential.mtx
    nodes: 1
