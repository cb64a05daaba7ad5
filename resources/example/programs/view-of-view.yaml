# t3 is a view of a view of t1. The per-view policy does not see that reading t3 must wait for the writes to t1.
tensors:
  t1: { shape: [2, 3, 4] }
  a: { shape: [3, 4, 2] }
  b: { shape: [3, 4, 2] }
views:
  t2: { of: t1, transpose: [0, 1] }
  t3: { of: t2, transpose: [1, 2] }
  odd: { of: t1, slice: { dim: 2, start: 1, end: 4, step: 2 } }
ops:
  - { op: fill, out: t1, value: 1 }
  - { op: fill, out: odd, value: 2 }
  - { op: copy, in: [t3], out: a }
  - { op: add, in: [a, t3], out: b }
