// Writes alpha · sum, plus beta · c in variant 1, to one element of a matrix product.
void storeProduct(uint startC, uint startOut, uint row, uint column, Real sum) {
  Real addend = VARIANT == 0 ? Real(0) : scalars.y * loadC(startC + within(C, row, column));
  store(startOut + within(OUT, row, column), scalars.x * sum + addend);
}
