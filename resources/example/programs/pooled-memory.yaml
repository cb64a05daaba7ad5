# Temporary tensors share one arena. c takes over the bytes of a, and d those of b, with no extra barrier,
# because memory is packed after the levels are fixed.
tensors:
  x: { shape: [4], values: [1, 2, 3, 4] }
  a: { shape: [256, 4], temporary: true }
  b: { shape: [256, 4], temporary: true }
  c: { shape: [256, 4], temporary: true }
  d: { shape: [256, 4], temporary: true }
  total: { shape: [4] }
ops:
  - { op: copy, in: [x], out: a }
  - { op: mul, in: [a, a], out: b }
  - { op: add, in: [b, x], out: c }
  - { op: mul, in: [c, x], out: d }
  - { op: sum, in: [d], dims: [0], out: total }
