# A Kalman smoother: position and velocity at 400 times, from noisy positions with two gaps.
# The marginal covariances give the error band.
name: kalman
time: '00:05:00'
groups:
  - workload:
      kind: solve
      matrix: ../data/kalman.npz
      out: states.npy
      marginals: covariances.npy
    nodes: 1
