// What a kernel is told about one dispatch. Every operand has been checked to lie within its buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace slipway {

constexpr int kMaxRank = 8;

// In the order of DTYPES in main/compute/native/encode.ts.
enum class DType : int32_t { float64, float32, bfloat16, int32 };

constexpr int64_t bytesOf(DType dtype) { return dtype == DType::float64 ? 8 : dtype == DType::bfloat16 ? 2 : 4; }

constexpr int64_t ceilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t roundUp(int64_t a, int64_t multiple) { return ceilDiv(a, multiple) * multiple; }

// Throws an error that reaches JavaScript with this message.
[[noreturn]] void fail(const std::string& message);

class Buffer;

// A strided view. Storages start on 256-byte boundaries; a view of one may start at any element.
struct Operand {
  DType dtype;
  int rank;
  int64_t shape[kMaxRank];
  int64_t strides[kMaxRank];  // In elements, and never negative.
  void* data;                 // The first element, on the device. Null where buffers have no address.
  Buffer* buffer;
  int64_t byteOffset;

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }
  // Negative dimensions count from the end.
  int64_t extent(int dim) const { return shape[dim < 0 ? dim + rank : dim]; }
  int64_t stride(int dim) const { return strides[dim < 0 ? dim + rank : dim]; }
  int64_t size() const;
  // Elements from the first to the last, both included.
  int64_t span() const;
  bool contiguous() const;
  // Dimensions from `begin` up to `end`, with the same first element.
  Operand dims(int begin, int end) const;
};

// Drops dimensions of one, and joins neighbours that step evenly in all of the operands, which have one shape.
// At least one dimension remains. With `reorder`, dimensions are first sorted by the first operand's strides.
void coalesce(std::vector<Operand>& operands, bool reorder);

struct Attribute {
  std::string name;
  std::vector<double> numbers;  // A number or a boolean is a list of one.
  std::string text;
};

struct Dispatch {
  std::string operation;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;  // Scratch memory comes last.
  std::vector<Attribute> attributes;
  std::vector<int> after;  // The earlier dispatches of its schedule that it must wait for.

  // All but `has` fail if the attribute is absent.
  bool has(const char* name) const;
  double number(const char* name) const;
  int64_t integer(const char* name) const { return static_cast<int64_t>(number(name)); }
  bool flag(const char* name) const { return number(name) != 0; }
  const std::string& text(const char* name) const;
  const std::vector<double>& numbers(const char* name) const;
};

}  // namespace slipway
