# Four chains on the quarters of one matrix. The conservative policy puts a barrier before every dispatch; one is enough.
tensors:
  m: { shape: [4, 4] }
views:
  upper: { of: m, slice: { dim: 0, end: 2 } }
  lower: { of: m, slice: { dim: 0, start: 2 } }
  nw: { of: upper, slice: { dim: 1, end: 2 } }
  ne: { of: upper, slice: { dim: 1, start: 2 } }
  sw: { of: lower, slice: { dim: 1, end: 2 } }
  se: { of: lower, slice: { dim: 1, start: 2 } }
ops:
  - { op: fill, out: nw, value: 1 }
  - { op: mul, in: [nw, nw], out: nw }
  - { op: fill, out: ne, value: 2 }
  - { op: mul, in: [ne, ne], out: ne }
  - { op: fill, out: sw, value: 3 }
  - { op: mul, in: [sw, sw], out: sw }
  - { op: fill, out: se, value: 4 }
  - { op: mul, in: [se, se], out: se }
