// Stockham's transform with a row in each SIMD lane. Two real rows travel as the parts of one complex row.
#include <memory>

#include "addon/radices.h"
#include "cpu/basic/matrices.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

template <class T>
struct Root {
  T re, im;
};

template <class T>
struct Point {
  Vec<T> re, im;

  Point operator+(Point other) const { return {re + other.re, im + other.im}; }
  Point operator-(Point other) const { return {re - other.re, im - other.im}; }
  Point operator*(Root<T> root) const { return {re * root.re - im * root.im, re * root.im + im * root.re}; }
};

template <class T>
class Transform {
 public:
  explicit Transform(int64_t length) : n_(length), radices_(radicesOf(length)) {
    for (int64_t j = 0; j < n_; j++)
      roots_.push_back({T(std::cos(2 * M_PI * j / n_)), T(-std::sin(2 * M_PI * j / n_))});
  }

  // Transforms `x` forward, using `y` as well, and returns the one that holds the result.
  Point<T>* operator()(Point<T>* x, Point<T>* y) const {
    int64_t stride = 1;
    for (const int radix : radices_) {
      const int64_t apart = n_ / radix;
      for (int64_t p = 0; p < apart; p += stride) {
        for (int64_t q = 0; q < stride; q++) butterfly(radix, x + p + q, apart, y + radix * p + q, stride, p);
      }
      std::swap(x, y);
      stride *= radix;
    }
    return x;
  }

 private:
  SLIPWAY_INLINE void butterfly(int radix, const Point<T>* x, int64_t apart, Point<T>* y, int64_t stride,
                                int64_t p) const {
    if (radix == 4) {
      const Point<T> even = x[0] + x[2 * apart], odd = x[apart] + x[3 * apart];
      const Point<T> first = x[0] - x[2 * apart], second = x[apart] - x[3 * apart], turned{second.im, -second.re};
      y[0] = even + odd;
      y[stride] = (first + turned) * roots_[p];
      y[2 * stride] = (even - odd) * roots_[2 * p];
      y[3 * stride] = (first - turned) * roots_[3 * p];
    } else if (radix == 2) {
      y[0] = x[0] + x[apart];
      y[stride] = (x[0] - x[apart]) * roots_[p];
    } else {
      for (int64_t k = 0; k < radix; k++) {
        Point<T> sum = x[0];
        for (int64_t j = 1, turn = k; j < radix; j++, turn += turn + k < radix ? k : k - radix) {
          sum = sum + x[j * apart] * roots_[turn * apart];
        }
        y[k * stride] = sum * roots_[k * p];
      }
    }
  }

  int64_t n_;
  std::vector<int> radices_;
  std::vector<Root<T>> roots_;
};

// Moves a group of rows between memory and a table with a column for each. Rows that lie evenly move as one matrix.
template <class T>
void moveRows(const Operand& batch, int64_t first, int64_t count, int64_t offset, int64_t length, int64_t stride,
              Matrix<T> table, bool toTable) {
  for (int64_t done = 0, rows; done < count; done += rows) {
    rows = std::min(count - done, batch.extent(-1) - (first + done) % batch.extent(-1));
    const Matrix<T> memory{batch.as<T>() + offsetOf(batch, first + done) + offset, stride, batch.stride(-1)};
    copyMatrix<T>(length, rows, toTable ? memory : table.from(0, done), toTable ? table.from(0, done) : memory);
  }
}

template <class T, bool inverse>
void recordAs(const Dispatch& dispatch, Recorder& recorder) {
  const Operand& signal = inverse ? dispatch.outputs[0] : dispatch.inputs[0];
  const Matrices spectra(inverse ? dispatch.inputs[0] : dispatch.outputs[0]);
  const Operand signals = leading(signal, signal.rank - 1);
  const int64_t n = signal.extent(-1), stride = signal.stride(-1), modes = spectra.rows, group = 2 * kLanes<T>;
  const auto transform = std::make_shared<const Transform<T>>(n);
  const T scale = dispatch.number("scale");

  const int64_t groups = ceilDiv(signals.size(), group), bytes = 2 * (n + 2) * sizeof(Point<T>);
  addRanges(recorder, groups, 30.0 * n, bytes, [=](int64_t begin, int64_t end, const Worker& worker) {
    Point<T>*const one = static_cast<Point<T>*>(worker.scratch), *const two = one + n + 2;
    const auto table = [=](Point<T>* points, int64_t step) {
      return Matrix<T>{reinterpret_cast<T*>(points), step * group};
    };
    for (int64_t first = begin * group; first < end * group; first += group) {
      const int64_t count = std::min(group, signals.size() - first);
      // In a table of spectra, point 2m has the real parts of both rows' mode m, and point 2m + 1 their imaginary
      // parts.
      const auto moveSpectra = [&](Point<T>* points) {
        if (spectra.rowStride == 2 * spectra.columnStride) {
          return moveRows(spectra.batch, first, count, 0, 2 * modes, spectra.columnStride, table(points, 1), inverse);
        }
        for (int part : {0, 1}) {
          moveRows(spectra.batch, first, count, part * spectra.columnStride, modes, spectra.rowStride,
                   table(points + part, 2), inverse);
        }
      };
      if (count < group) std::fill_n(one, n + 2, Point<T>{});
      if constexpr (inverse) {
        moveSpectra(one);
        // The conjugate of the extended spectrum goes through the forward transform, and is conjugated again.
        std::fill_n(two, n, Point<T>{});
        for (int64_t m = 0; m < modes; m++) {
          const Point<T> re = one[2 * m], im = m == 0 || 2 * m == n ? Point<T>{} : one[2 * m + 1];
          two[m] = {re.re - im.im, -im.re - re.im};
          two[(n - m) % n] = {re.re + im.im, im.re - re.im};
        }
        Point<T>* const result = (*transform)(two, one);
        for (int64_t j = 0; j < n; j++) result[j] = {result[j].re * scale, result[j].im * -scale};
        moveRows(signals, first, count, 0, n, stride, table(result, 1), false);
      } else {
        moveRows(signals, first, count, 0, n, stride, table(one, 1), true);
        const Point<T>* const z = (*transform)(one, two);
        Point<T>* const parts = z == one ? two : one;
        for (int64_t m = 0; m < modes; m++) {
          const Point<T> sum = z[m] + z[m ? n - m : 0], difference = z[m] - z[m ? n - m : 0];
          parts[2 * m] = {sum.re * (scale / 2), sum.im * (scale / 2)};
          parts[2 * m + 1] = {difference.im * (scale / 2), difference.re * (-scale / 2)};
        }
        moveSpectra(parts);
      }
    }
  });
}

template <bool inverse>
void record(const Dispatch& dispatch, Recorder& recorder) {
  (anyFloat64(dispatch) ? recordAs<double, inverse> : recordAs<float, inverse>)(dispatch, recorder);
}

SLIPWAY_CPU_KERNEL(rfft, record<false>)
SLIPWAY_CPU_KERNEL(irfft, record<true>)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA
