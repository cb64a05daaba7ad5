// Which rows a warp takes, and how they move between device memory and its registers.
#pragma once

#include "cuda/mlp/fragments.cuh"

namespace slipway::cuda::mlp {

// The widest rows whose weights fit in shared memory.
constexpr int kWidestResident = 128;
constexpr int kWarpRows = 16, kGroupRows = 4 * kWarpRows;

// A lane's two row numbers, each negative when past the end.
struct RowPair {
  int at[2];

  SLIPWAY_INLINE RowPair through(const int* index) const {
    return {{index && at[0] >= 0 ? index[at[0]] : -1, index && at[1] >= 0 ? index[at[1]] : -1}};
  }
};

// A warp's tiles start at `first`, `first + step` and so on up to `limit`, and hold the rows below `end`.
struct Walk {
  int first, step, limit, end;

  // Deals tiles to groups of four warps, which must take equally many. `inStep`, all groups of a block do.
  static SLIPWAY_INLINE Walk dealt(int rows, bool inStep, int block = blockIdx.x, int blocks = gridDim.x) {
    const int warp = warpIndex(), inGroup = warp % 4 * kWarpRows, afterFirstGroup = warp / 4 * blocks * kGroupRows;
    return {block * kGroupRows + afterFirstGroup + inGroup, int(blocks * blockDim.x / 32 * kWarpRows),
            rows + inGroup + (inStep ? afterFirstGroup : 0), rows};
  }

  SLIPWAY_INLINE int tiles() const { return limit > first ? (limit - first + step - 1) / step : 0; }

  SLIPWAY_INLINE RowPair rowsAt(int tile) const {
    const int row = tile + laneRow();
    return {{row < end ? row : -1, row + 8 < end ? row + 8 : -1}};
  }
};

// What an absent row reads. Choosing the address, unlike skipping the load, lets all of a tile's loads fly at once.
static __device__ uint4 zeroRow[80];

// A lane's view of two rows of a table. What lies outside the table, or in an absent one, reads as zero.
template <class T>
struct Cursor {
  static constexpr int kVector = 16 / sizeof(T);
  T* start[2];
  int remaining[2];

  SLIPWAY_INLINE Cursor(const Table& table, RowPair rows) {
    const int column = columnOf<T>(freshThread() % 4, 0);
    SLIPWAY_UNROLL(row, 2) {
      start[row] = static_cast<T*>(table.data) + int64_t(rows.at[row]) * table.width + column;
      remaining[row] = rows.at[row] >= 0 ? table.width - column : 0;
    }
  }

  template <int Parts = 8 / kVector>
  SLIPWAY_INLINE Piece<T> load(int chunk) const {
    Piece<T> piece;
    SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(part, Parts) {
      const int column = kChunk * chunk + 16 * part;
      const T* source = column < remaining[row] ? start[row] : reinterpret_cast<const T*>(zeroRow);
      loadVector(piece.words[row] + 4 * part, source + column);
    }
    return piece;
  }

  template <bool ReadAgain = false, int Parts = 8 / kVector>
  SLIPWAY_INLINE void store(int chunk, const Piece<T>& piece) const {
    SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(part, Parts) {
      const int column = kChunk * chunk + 16 * part;
      if (column >= remaining[row]) continue;
      const uint32_t* words = piece.words[row] + 4 * part;
      if constexpr (ReadAgain)
        storeVector(start[row] + column, words);
      else
        storeStreaming<4>(start[row] + column, words);
    }
  }
};

SLIPWAY_INLINE bool isNarrow(const Table& table) { return table.data && table.width <= kNarrow; }

// Starts two rows of up to D columns on their way to the L2 cache.
template <class T, int D>
SLIPWAY_INLINE void prefetchRows(const Table& table, RowPair rows) {
  constexpr int kStep = 64 / sizeof(T);
  const int row = laneQuarter() % 2 ? rows.at[1] : rows.at[0], first = freshThread() % 4 / 2 * kStep;
  if (row < 0) return;
  const T* start = static_cast<T*>(table.data) + int64_t(row) * table.width + first;
  SLIPWAY_UNROLL(i, (D / kStep + 1) / 2) if (first + 2 * i * kStep < table.width) prefetchSector(start + 2 * i * kStep);
}

// The same for a warp's whole tile of a table of either kind, if there is one. Hopper only.
template <class T>
SLIPWAY_INLINE void prefetchTile(const Table& table, const Walk& walk, int tile) {
  const int count = min(kWarpRows, walk.end - tile), lane = threadIdx.x % 32;
  if (isNarrow(table)) {
    if (lane < count) prefetchSector(static_cast<float*>(table.data) + int64_t(tile + lane) * table.width);
  } else if (table.data && lane == 0 && count > 0) {
    prefetchBytes(static_cast<T*>(table.data) + int64_t(tile) * table.width, count * table.width * sizeof(T));
  }
}

SLIPWAY_INLINE float* narrowValue(const Table& table, int row, int value) {
  const bool inside = laneQuarter() == 0 && row >= 0 && value < kNarrow && value < table.width;
  return inside ? static_cast<float*>(table.data) + int64_t(row) * table.width + value : nullptr;
}

template <class T>
SLIPWAY_INLINE Piece<T> loadNarrow(const Table& table, RowPair rows) {
  return Piece<T>::of([&](int row, int value) {
    const float* source = narrowValue(table, rows.at[row], value);
    return source ? *source : 0.0f;
  });
}

// Loads chunks `first` onward of a table of either kind.
template <class T, int Count>
SLIPWAY_INLINE void loadPieces(Piece<T> (&pieces)[Count], const Table& table, RowPair rows, int first = 0) {
  if (!isNarrow(table)) {
    const Cursor<T> cursor(table, rows);
    SLIPWAY_UNROLL(chunk, Count) pieces[chunk] = cursor.load(first + chunk);
    return;
  }
  SLIPWAY_UNROLL(chunk, Count) pieces[chunk] = {};
  if (first == 0) pieces[0] = loadNarrow<T>(table, rows);
}

template <class T, int D>
SLIPWAY_INLINE void storeSums(const Table& table, RowPair rows, Sums<D>& sums) {
  if (isNarrow(table)) {
    SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, kNarrow) {
      if (float* target = narrowValue(table, rows.at[row], value)) *target = sums(0, row, value);
    }
    return;
  }
  const Cursor<T> cursor(table, rows);
  SLIPWAY_UNROLL(chunk, D / kChunk) cursor.store(chunk, sums.template piece<T>(chunk));
}

// Calls `take(chunk, piece)` with the sum of two tables' rows. Loads as many chunks at a time as fill `Registers`.
template <class T, int D, int Registers, class Take>
SLIPWAY_INLINE void addTables(const Cursor<T>& first, const Cursor<T>& second, Take take) {
  constexpr int kChunks = D / kChunk, kFitting = Registers / (4 * Piece<T>::kWords);
  constexpr int kBatch = kFitting < kChunks ? kFitting : kChunks;
  SLIPWAY_UNROLL(batch, kChunks / kBatch) {
    Piece<T> pieces[kBatch][2];
    SLIPWAY_UNROLL(i, kBatch)
    pieces[i][0] = first.load(batch * kBatch + i), pieces[i][1] = second.load(batch * kBatch + i);
    SLIPWAY_UNROLL(i, kBatch) take(batch * kBatch + i, pieces[i][0] + pieces[i][1]);
  }
}

// Rows that a lane needs again. Up to 512 bytes long they stay in registers; longer ones are read back from their
// table.
template <class T, int D, bool InRegisters = (D * sizeof(T) <= 512)>
struct Held {
  static constexpr bool kInRegisters = InRegisters;
  const Table& table;
  RowPair rows;
  Cursor<T> cursor;
  Piece<T> pieces[kInRegisters ? D / kChunk : 1];

  SLIPWAY_INLINE Held(const Table& table, RowPair rows) : table(table), rows(rows), cursor(table, rows) {}

  // Holds what the table already has.
  SLIPWAY_INLINE void fetch() {
    if constexpr (kInRegisters) loadPieces(pieces, table, rows);
  }

  // The same for a table that is not narrow. With no branch, its loads fly together with those that follow.
  SLIPWAY_INLINE void fetchWide() {
    if constexpr (kInRegisters)
      SLIPWAY_UNROLL(chunk, D / kChunk) pieces[chunk] = cursor.load(chunk);
    else
      prefetchRows<T, D>(table, rows);
  }

  SLIPWAY_INLINE void hold(int chunk, const Piece<T>& piece) {
    if constexpr (kInRegisters)
      pieces[chunk] = piece;
    else
      cursor.template store<true>(chunk, piece);
  }

  template <int Count>
  SLIPWAY_INLINE void load(Piece<T> (&target)[Count], int first) const {
    loadPieces(target, table, rows, first);
  }

  // Makes the table have what is held.
  SLIPWAY_INLINE void store() const {
    if constexpr (kInRegisters) SLIPWAY_UNROLL(chunk, D / kChunk) cursor.store(chunk, pieces[chunk]);
  }

  SLIPWAY_INLINE Piece<T> operator[](int chunk) const {
    if constexpr (kInRegisters)
      return pieces[chunk];
    else
      return cursor.load(chunk);
  }
};

// Calls `take(chunk, source[chunk])`. Wide rows are read in batches, since no load can pass a store that `take` makes.
template <class T, int D, class Source, class Take>
SLIPWAY_INLINE void forPieces(const Source& source, Take take) {
  constexpr int kBatch = D <= kWidestResident ? 1 : 8 / sizeof(T);
  SLIPWAY_UNROLL(batch, D / kChunk / kBatch) {
    Piece<T> pieces[kBatch];
    SLIPWAY_UNROLL(i, kBatch) pieces[i] = source[batch * kBatch + i];
    SLIPWAY_UNROLL(i, kBatch) take(batch * kBatch + i, pieces[i]);
  }
}

}  // namespace slipway::cuda::mlp
