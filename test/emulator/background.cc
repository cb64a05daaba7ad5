#include "background.h"

#include <array>
#include <cstring>
#include <deque>
#include <vector>

namespace emulator {
namespace {

// Operations in the order of their groups, of which the oldest finish first.
template <class Operation>
struct Groups {
  std::deque<std::pair<int, Operation>> underWay;
  int committed = 0;

  Operation& start() { return underWay.emplace_back(committed, Operation()).second; }

  void await(int pending) {
    for (; !underWay.empty() && underWay.front().first < committed - pending; underWay.pop_front()) {
      underWay.front().second.finish();
    }
  }
};

struct Copy {
  char* target;
  char data[16];
  int bytes;

  void finish() { std::memcpy(target, data, bytes); }
};

// A row of a core, and what it held when the product began.
using Reading = std::pair<const char*, std::array<char, 16>>;

struct Running {
  std::vector<Reading> readings;
  float* sums[kLanes];
  Result result;

  void finish() {
    for (const auto& [place, before] : readings) {
      if (std::memcmp(place, before.data(), 16)) fault("an operand changed without a fence, or while it was in use");
    }
    result.addTo(sums);
  }
};

Groups<Copy> copies[kMaxThreads];
struct Queue : Groups<Running> {
  bool begun = false;
} products[kMaxThreads / kLanes];
char fenced[sizeof shared];

Queue& ownProducts() { return products[thread / kLanes]; }

// Lines `first` onward of an operand. A core is 8 rows of 16 bytes, which run along the inner dimension unless it is
// transposed. The only swizzle here is that of 128 bytes, transposed, in which eight cores interleave their rows.
Lines readOperand(uint64_t descriptor, bool bfloat16, bool transposed, int first, int count, Running& running) {
  const auto field = [&](int bit) { return uint32_t(descriptor >> bit & 0x3fff) << 4; };
  const bool swizzled = transposed && descriptor >> 62 == 1;
  if ((descriptor & ~0x3fff'3fff'3fffull) != uint64_t{swizzled} << 62) fault("a descriptor has stray bits");
  Lines lines(count, bfloat16);
  for (int band = 0; band < count / 8; band++) {
    for (int at = 0; at < 16; at++) {
      const int core = at / 8, row = at % 8;
      const int outer = first / 8 + band;
      uint32_t address = field(0) + core * field(16) + outer * field(32) + 16 * row;
      if (swizzled) {
        address = field(0) + core * field(32) + outer / 8 * field(16) + outer % 8 * 16 + 128 * row;
        address ^= address >> 3 & 0x70;
      }
      Reading& reading = running.readings.emplace_back(sharedAt(address, 16), Reading::second_type());
      std::memcpy(reading.second.data(), fenced + address, 16);
      const int size = lines.depth / 2;
      for (int i = 0; i < size; i++) {
        float& value = transposed ? lines(8 * band + i, at) : lines(8 * band + row, core * size + i);
        value = factorAt(reading.second.data(), i, bfloat16);
      }
    }
  }
  return lines;
}

}  // namespace

void startCopy(uint32_t target, const void* source, int bytes) {
  if (reinterpret_cast<uintptr_t>(source) % bytes) fault("a copy's source is misaligned");
  Copy& copy = copies[thread].start() = {sharedAt(target, bytes), {}, bytes};
  if (source) std::memcpy(copy.data, source, bytes);
  std::memset(copy.target, 0xff, bytes);
}

void commitCopies() { copies[thread].committed++; }
void awaitCopies(int pending) { copies[thread].await(pending); }

void fenceProxy() {
  acrossWarp(0, [](int**) { std::memcpy(fenced, shared, sizeof shared); });
}

void writeByProxy(uint32_t target, const std::string& bytes) {
  sharedAt(target + bytes.size() - 16, 16);
  for (char* memory : {shared, fenced}) bytes.copy(memory + target, bytes.size());
}

void beginProducts() {
  acrossWarp(0, [](int**) { ownProducts().begun = true; });
}

void startProduct(const Product& product) {
  acrossWarp(product, [](Product** lanes) {
    const Product& first = *lanes[0];
    if (!ownProducts().begun) fault("a product starts without wgmma.fence");
    Running& running = ownProducts().start();
    const Fragments* registers[kLanes];
    for (int lane = 0; lane < kLanes; lane++) {
      if (lanes[lane]->a != first.a || lanes[lane]->b != first.b) fault("lanes differ in their descriptors");
      registers[lane] = &lanes[lane]->registers;
      running.sums[lane] = registers[lane]->sums;
    }
    const int top = thread / kLanes % 4 * 16;
    const Lines a = first.aInRegisters ? leftOperand(registers, first.bfloat16)
                                       : readOperand(first.a, first.bfloat16, first.transposedA, top, 16, running);
    running.result = {a, readOperand(first.b, first.bfloat16, first.transposedB, 0, first.columns, running)};
  });
}

void commitProducts() {
  acrossWarp(0, [](int**) { ownProducts().committed++, ownProducts().begun = false; });
}

void awaitProducts(int pending) {
  acrossWarp(pending, [](int** lanes) { ownProducts().await(*lanes[0]); });
}

void resetBackground() {
  for (auto& each : copies) each.underWay.clear();
  for (Queue& each : products) each = {};
  std::memset(fenced, 0xff, sizeof fenced);
}

void leaveBackground() {
  if (!copies[thread].underWay.empty() || !ownProducts().underWay.empty()) fault("a thread ends with work under way");
  const int group = thread / kLanes / 4 * 4;
  for (int warp = group; warp < group + 4; warp++) {
    if (products[warp].committed > ownProducts().committed) fault("a warp skips products of its warpgroup");
  }
}

}  // namespace emulator
