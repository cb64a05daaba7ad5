// One element of a matrix product: alpha · sum, plus beta · c in variant 1.
Real productOf(uint startC, uint row, uint column, Real sum) {
  return scalars.x * sum + (VARIANT == 0 ? Real(0) : scalars.y * loadC(startC + within(C, row, column)));
}
