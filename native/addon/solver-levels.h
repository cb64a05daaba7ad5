// The operands of the solver's operations, as main/compute/fused/solver defines them, for the CPU and CUDA alike.
#pragma once

#include <initializer_list>

#include "addon/dispatch.h"

#ifdef __CUDACC__
#define SLIPWAY_SHARED __host__ __device__ __forceinline__
#else
#define SLIPWAY_SHARED inline __attribute__((always_inline))
#endif

namespace slipway::solver {

enum class Pass { factor, forward, backward, inverse };

// One chain of one system, at its first step. Pointers that its pass or its place has no use for are null.
// The inverse has its diagonal blocks as the solution, and its lower ones in place of the matrix's.
template <class T>
struct Chain {
  int length;
  int direction;
  int width;  // The blocks of the factor that a step has: U, X and, with a separator behind, F.
  T* factor;
  const T* input;     // The terms of the diagonal block or right-hand side.
  const T* coupling;  // The lower block between this step and the next. Going forward, its transpose is wanted.
  T* solution;
  // The separators' terms in the next level or, on the way back, their solutions.
  T* ahead;
  T* behind;
  T* reducedLower;
};

template <class T>
struct Level {
  int systems, blocks, first, last, stride, separators;
  int size, columns;  // Of a block of `input`, `solution` and `reduced`.
  int terms, reducedTerms;
  int64_t slots;
  const T* input;
  const T* lower;
  T* factor;
  T* solution;
  T* reduced;
  T* reducedLower;

  SLIPWAY_SHARED int chains() const { return separators + 1; }

  // Chain `index` lies between separators `index - 1` and `index`.
  SLIPWAY_SHARED Chain<T> chain(int64_t system, int index) const {
    const int64_t square = int64_t{size} * size, area = int64_t{size} * columns;
    const bool head = index == 0, tail = !head && index == separators, inner = !head && !tail;
    const int64_t start = head ? 0 : tail ? blocks - 1 : first + int64_t{index - 1} * stride + 1;
    const int64_t innerSlots =
        3 * (tail ? int64_t{last - first - (separators - 1)} : int64_t{index - 1} * (stride - 1));
    const int64_t block = system * blocks + start, separator = system * separators + index;
    Chain<T> chain{};
    chain.length = head ? first : tail ? blocks - 1 - last : last - start < stride - 1 ? last - start : stride - 1;
    chain.direction = tail ? -1 : 1;
    chain.width = inner ? 3 : 2;
    chain.factor = factor + (system * slots + (head ? 0 : 2 * int64_t{first} + innerSlots)) * square;
    if (input) chain.input = input + block * terms * area;
    if (lower) chain.coupling = lower + (block - tail) * square;
    if (solution) chain.solution = solution + block * area;
    if (separators == 0) return chain;
    T* const after = head ? nullptr : reduced + (separator * reducedTerms - 1) * area;
    chain.ahead = tail ? after : reduced + separator * reducedTerms * area;
    if (inner) chain.behind = after;
    if (reducedLower && !head) chain.reducedLower = reducedLower + (separator - 1) * square;
    return chain;
  }
};

// The levels of a dispatch, lowest first. Fails unless each operand has just the size that they imply.
template <class T>
std::vector<Level<T>> readLevels(const Dispatch& dispatch, Pass pass) {
  const auto require = [&](bool condition) {
    if (!condition) fail(dispatch.operation + " was given operands that do not match its levels.");
  };
  const auto& numbers = dispatch.numbers("levels");
  require(!numbers.empty() && numbers.size() % 4 == 0 && !dispatch.inputs.empty());
  for (double number : numbers) require(number >= 0 && number < INT32_MAX);
  const Operand& lowest = dispatch.inputs[0];
  const bool descends = pass == Pass::backward || pass == Pass::inverse;
  require(lowest.rank == (descends ? 4 : 5) && lowest.size() > 0 && lowest.extent(0) < INT32_MAX);
  require(lowest.extent(-2) < INT32_MAX && lowest.extent(-1) < INT32_MAX);
  const int systems = lowest.extent(0), size = lowest.extent(-2), columns = lowest.extent(-1);
  require((pass != Pass::factor && pass != Pass::inverse) || columns == size);

  size_t inputs = 0, outputs = 0;
  const auto take = [&](const std::vector<Operand>& operands, size_t& next, int64_t blocks, int width) {
    require(next < operands.size());
    const Operand& operand = operands[next++];
    require(operand.contiguous() && operand.dtype == lowest.dtype && bytesOf(operand.dtype) == sizeof(T));
    require(static_cast<double>(operand.size()) == 1.0 * systems * blocks * size * width);
    return operand.as<T>();
  };

  std::vector<Level<T>> levels;
  for (size_t at = 0; at < numbers.size(); at += 4) {
    Level<T> level{systems, int(numbers[at]), int(numbers[at + 1]), int(numbers[at + 2]), int(numbers[at + 3])};
    const int64_t blocks = level.blocks;
    const bool top = level.first == blocks;
    require(blocks > 0 && level.stride > 0 && (top || (level.first <= level.last && level.last < blocks)));
    require(levels.empty() || levels.back().separators == blocks);
    const int64_t separators = level.separators = top ? 0 : ceilDiv(level.last - level.first, level.stride) + 1;
    const int64_t filled = top ? 0 : level.last - level.first - (separators - 1);
    level.slots = blocks == separators ? 1 : 2 * (blocks - separators) + filled;
    level.size = size;
    level.columns = columns;
    level.terms = levels.empty() && !descends ? lowest.extent(2) : 2;
    level.reducedTerms = descends ? 1 : 2;
    require(level.terms == 1 || level.terms == 2);

    if (pass == Pass::inverse) {
      require(numbers.size() == 4);
      level.factor = take(dispatch.inputs, inputs, level.slots, size);
      if (!top) level.reduced = take(dispatch.inputs, inputs, separators, size);
      if (!top) level.reducedLower = take(dispatch.inputs, inputs, separators, size);
      level.solution = take(dispatch.outputs, outputs, blocks, size);
      if (dispatch.outputs.size() > 1) level.lower = take(dispatch.outputs, outputs, blocks, size);
      return {level};
    }
    if (pass == Pass::backward) {
      level.solution = take(dispatch.outputs, outputs, blocks, columns);
      require(take(dispatch.inputs, inputs, blocks, columns) == level.solution);
      if (!levels.empty()) levels.back().reduced = level.solution;
    } else {
      level.input =
          levels.empty() ? take(dispatch.inputs, inputs, blocks * level.terms, columns) : levels.back().reduced;
    }
    if (pass == Pass::factor) {
      level.lower = levels.empty() ? take(dispatch.inputs, inputs, blocks, size) : levels.back().reducedLower;
      level.factor = take(dispatch.outputs, outputs, level.slots, size);
    } else {
      level.factor = take(dispatch.inputs, inputs, level.slots, size);
    }
    if (pass == Pass::forward) level.solution = take(dispatch.outputs, outputs, blocks, columns);
    if (!top && pass != Pass::backward) level.reduced = take(dispatch.outputs, outputs, 2 * separators, columns);
    if (!top && pass == Pass::factor) level.reducedLower = take(dispatch.outputs, outputs, separators, size);
    levels.push_back(level);
  }
  if (Level<T>& highest = levels.back(); pass == Pass::backward && highest.separators > 0) {
    highest.reduced = take(dispatch.inputs, inputs, highest.separators, columns);
  }
  return levels;
}

}  // namespace slipway::solver
