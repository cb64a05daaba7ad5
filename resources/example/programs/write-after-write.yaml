# The even and odd columns interleave but share no byte, so they are filled together.
# The top row crosses both, so it must wait. Vulkan's validation layer is silent on this kind of hazard.
tensors:
  grid: { shape: [3, 4] }
views:
  even: { of: grid, slice: { dim: 1, start: 0, step: 2 } }
  odd: { of: grid, slice: { dim: 1, start: 1, step: 2 } }
  top: { of: grid, select: { dim: 0, index: 0 } }
ops:
  - { op: fill, out: even, value: 1 }
  - { op: fill, out: odd, value: 2 }
  - { op: fill, out: top, value: 9 }
