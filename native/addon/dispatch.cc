#include "addon/dispatch.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace slipway {

void fail(const std::string& message) { throw std::runtime_error(message); }

int64_t Operand::size() const { return std::accumulate(shape, shape + rank, int64_t{1}, std::multiplies<>()); }

int64_t Operand::span() const {
  int64_t span = 1;
  for (int dim = 0; dim < rank; dim++) span += (shape[dim] - 1) * strides[dim];
  return size() == 0 ? 0 : span;
}

bool Operand::contiguous() const {
  int64_t expected = 1;
  for (int dim = rank - 1; dim >= 0; dim--) {
    if (shape[dim] > 1 && strides[dim] != expected) return size() == 0;
    expected *= shape[dim];
  }
  return true;
}

Operand Operand::dims(int begin, int end) const {
  Operand part = *this;
  part.rank = end - begin;
  std::copy(shape + begin, shape + end, part.shape);
  std::copy(strides + begin, strides + end, part.strides);
  return part;
}

void coalesce(std::vector<Operand>& operands, bool reorder) {
  const std::vector<Operand> given = operands;
  const Operand& first = given[0];
  std::vector<int> order;
  for (int dim = 0; dim < first.rank; dim++) {
    if (first.shape[dim] != 1) order.push_back(dim);
  }
  if (reorder) std::ranges::stable_sort(order, [&](int a, int b) { return first.strides[a] > first.strides[b]; });

  int rank = 0;
  for (int dim : order) {
    bool joins = rank > 0;
    for (size_t i = 0; joins && i < given.size(); i++) {
      joins = operands[i].strides[rank - 1] == given[i].strides[dim] * first.shape[dim];
    }
    if (!joins) rank++;
    for (size_t i = 0; i < given.size(); i++) {
      operands[i].shape[rank - 1] = (joins ? operands[i].shape[rank - 1] : 1) * first.shape[dim];
      operands[i].strides[rank - 1] = given[i].strides[dim];
    }
  }
  for (Operand& operand : operands) {
    if (rank == 0) operand.shape[0] = operand.strides[0] = 1;
    operand.rank = std::max(rank, 1);
  }
}

namespace {

const Attribute& find(const Dispatch& dispatch, const char* name) {
  const auto found = std::ranges::find(dispatch.attributes, name, &Attribute::name);
  if (found == dispatch.attributes.end()) fail(dispatch.operation + " lacks its attribute " + name + ".");
  return *found;
}

}  // namespace

bool Dispatch::has(const char* name) const { return std::ranges::count(attributes, name, &Attribute::name) > 0; }
double Dispatch::number(const char* name) const { return numbers(name).at(0); }
const std::string& Dispatch::text(const char* name) const { return find(*this, name).text; }
const std::vector<double>& Dispatch::numbers(const char* name) const { return find(*this, name).numbers; }

}  // namespace slipway
