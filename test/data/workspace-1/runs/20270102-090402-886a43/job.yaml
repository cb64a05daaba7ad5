name: solve A.mtx
groups:
  - workload:
      kind: solve
      matrix: /home/user/Slipway/jobs/A.mtx
      reorder: true
    processes: 1
