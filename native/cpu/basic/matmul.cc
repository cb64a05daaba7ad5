#include <memory>
#include <optional>

#include "cpu/basic/matrices.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

// The most of the result that one task computes, and the depth converted from bfloat16 at a time.
constexpr int64_t kTaskRows = 384, kTaskColumns = 256, kDepth = 256;

struct Block {
  int64_t index, row, column, rows, columns;
};

template <class T>
void convert(const Matrices& from, const Block& block, Matrix<T> to) {
  if (from.batch.dtype == kDType<T>) {
    return copyMatrix(block.rows, block.columns, from.at<const T>(block.index, block.row, block.column), to);
  }
  const Matrix<const Bfloat16> narrow = from.at<const Bfloat16>(block.index, block.row, block.column);
  for (int64_t i = 0; i < block.rows; i++) {
    for (int64_t j = 0; j < block.columns; j++) to(i, j) = narrow(i, j);
  }
}

// A block of a factor where it lies, or else converted into the buffer.
template <class T>
Matrix<const T> factor(const Matrices& from, const Block& block, T* buffer) {
  if (from.batch.dtype == kDType<T>) return from.at<const T>(block.index, block.row, block.column);
  const Matrix<T> converted{buffer, block.columns};
  convert(from, block, converted);
  return converted;
}

template <class T>
class Product {
 public:
  Product(const Dispatch& dispatch, int threads)
      : a_(dispatch.inputs[0]), b_(dispatch.inputs[1]), out_(dispatch.outputs[0]), alpha_(dispatch.number("alpha")) {
    if (dispatch.inputs.size() > 2) {
      addend_.emplace(dispatch.inputs[2]);
      beta_ = dispatch.number("beta");
      accumulates_ = dispatch.inputs[2].data == dispatch.outputs[0].data;
    }
    rows_ = std::min(out_.rows, kTaskRows);
    columns_ = std::min(out_.columns, kTaskColumns);
    // A long sum into a small result is cut by its shape alone, so threads do not change the result.
    parts = std::clamp<int64_t>(std::min(a_.columns / (4 * kDepth), 32 / blocks()), 1, 32);
    while (threads > 1 && blocks() * parts < 2 * threads && rows_ >= 48) rows_ = roundUp(ceilDiv(rows_, 2), kTileRows);
    rows_ = std::min(rows_, roundUp(ceilDiv(out_.rows, ceilDiv(out_.rows, rows_)), kTileRows));
    if (parts > 1) partials_.resize(blocks() * parts * rows_ * columns_);
  }

  int64_t parts;
  int64_t blocks() const { return out_.count() * ceilDiv(out_.rows, rows_) * ceilDiv(out_.columns, columns_); }
  int64_t scratchBytes() const {
    return kGemmScratchBytes + ((rows_ + columns_) * kDepth + rows_ * columns_) * sizeof(T);
  }
  double nanosecondsEach() const {
    return 40 + rows_ * roundUp(columns_, kLanes<T>) * (a_.columns / parts + 8.0) / (5 * kLanes<T>);
  }

  void multiply(int64_t item, void* scratch) {
    const Block block = blockAt(item / parts);
    T* const buffers = reinterpret_cast<T*>(static_cast<char*>(scratch) + kGemmScratchBytes);
    const int64_t part = item % parts;
    const bool direct = parts == 1 && out_.batch.dtype == kDType<T> && (out_.columnStride == 1 || out_.rowStride == 1);
    Matrix<T> sums{parts > 1 ? &partials_[item * rows_ * columns_] : buffers + (rows_ + columns_) * kDepth, columns_};
    if (direct) sums = out_.at<T>(block.index, block.row, block.column);
    T beta = part == 0 ? beta_ : 0;
    if (beta != 0 && !(direct && accumulates_)) convert(*addend_, block, sums);

    const int64_t begin = a_.columns * part / parts, end = a_.columns * (part + 1) / parts;
    for (int64_t p = begin; p < end || p == begin; p += kDepth, beta = 1) {
      const int64_t depth = std::min(kDepth, end - p);
      const auto a = factor(a_, {block.index, block.row, p, block.rows, depth}, buffers);
      const auto b = factor(b_, {block.index, p, block.column, depth, block.columns}, buffers + rows_ * kDepth);
      gemm(block.rows, block.columns, depth, alpha_, a, b, beta, sums, scratch);
    }
    if (!direct && parts == 1) write(block, sums.data);
  }

  void addParts(int64_t index) {
    const int64_t size = rows_ * columns_;
    T* const sums = &partials_[index * parts * size];
    for (int64_t part = 1; part < parts; part++) {
      for (int64_t i = 0; i < size; i++) sums[i] += sums[part * size + i];
    }
    write(blockAt(index), sums);
  }

 private:
  Block blockAt(int64_t index) const {
    const int64_t down = ceilDiv(out_.rows, rows_), along = ceilDiv(out_.columns, columns_);
    const int64_t row = index % down * rows_, column = index / down % along * columns_;
    return {index / (down * along), row, column, std::min(rows_, out_.rows - row),
            std::min(columns_, out_.columns - column)};
  }

  void write(const Block& block, const T* sums) const {
    const int64_t first = out_.offset(block.index, block.row, block.column);
    for (int64_t i = 0; i < block.rows; i++) {
      writeRun(out_.batch, first + i * out_.rowStride, out_.columnStride, block.columns, sums + i * columns_);
    }
  }

  Matrices a_, b_, out_;
  std::optional<Matrices> addend_;
  T alpha_, beta_ = 0;
  bool accumulates_ = false;
  int64_t rows_, columns_;
  std::vector<T> partials_;
};

template <class T>
void recordAs(const Dispatch& dispatch, Recorder& recorder) {
  const auto product = std::make_shared<Product<T>>(dispatch, recorder.threads());
  addRanges(recorder, product->blocks() * product->parts, product->nanosecondsEach(), product->scratchBytes(),
            [=](int64_t begin, int64_t end, const Worker& worker) {
              for (int64_t item = begin; item < end; item++) product->multiply(item, worker.scratch);
            });
  if (product->parts > 1)
    recorder.add({product->blocks()}, [=](int64_t index, const Worker&) { product->addParts(index); });
}

// Every precision is computed exactly: rounding the factors would gain nothing here.
void record(const Dispatch& dispatch, Recorder& recorder) {
  (anyFloat64(dispatch) ? recordAs<double> : recordAs<float>)(dispatch, recorder);
}

SLIPWAY_CPU_KERNEL(matmul, record)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA
