#include "addon/decode.h"

#include <cmath>

namespace slipway {
namespace {

// A stream of whole numbers, each checked against a bound.
class Words {
 public:
  explicit Words(const Napi::Float64Array& array) : next_(array.Data()), end_(next_ + array.ElementLength()) {}

  int64_t take(double most = 0x1p53) {
    if (next_ == end_ || !(*next_ >= 0 && *next_ <= most) || *next_ != std::floor(*next_)) {
      fail("The plan is malformed.");
    }
    return static_cast<int64_t>(*next_++);
  }

 private:
  const double* next_;
  const double* end_;
};

Operand decodeOperand(Words& words, const std::string& operation, const std::function<Buffer&(int)>& bufferOf) {
  Operand operand{};
  operand.buffer = &bufferOf(words.take(INT32_MAX));
  operand.byteOffset = words.take();
  operand.dtype = static_cast<DType>(words.take(static_cast<int>(DType::int32)));
  operand.rank = words.take(kMaxRank);
  // In floating point, where a huge extent cannot wrap around.
  double size = 1, span = 1;
  for (int dim = 0; dim < operand.rank; dim++) {
    operand.shape[dim] = words.take();
    operand.strides[dim] = words.take();
    size *= operand.shape[dim];
    span += (operand.shape[dim] - 1.0) * operand.strides[dim];
  }
  const int64_t width = bytesOf(operand.dtype);
  const double end = operand.byteOffset + (size == 0 ? 0 : span * width);
  if (size > 0x1p53 || end > operand.buffer->bytes || operand.byteOffset % width != 0) {
    fail("The plan is refused: an operand of " + operation + " reaches outside its buffer.");
  }
  if (operand.buffer->address) operand.data = static_cast<char*>(operand.buffer->address) + operand.byteOffset;
  return operand;
}

std::vector<Attribute> decodeAttributes(const Napi::Object& object) {
  std::vector<Attribute> attributes;
  const Napi::Array names = object.GetPropertyNames();
  for (uint32_t i = 0; i < names.Length(); i++) {
    const Napi::Value value = object.Get(names.Get(i));
    if (value.IsUndefined()) continue;
    Attribute& attribute = attributes.emplace_back();
    attribute.name = names.Get(i).ToString();
    if (value.IsString()) {
      attribute.text = value.ToString();
    } else if (value.IsArray()) {
      const auto list = value.As<Napi::Array>();
      for (uint32_t j = 0; j < list.Length(); j++) attribute.numbers.push_back(list.Get(j).ToNumber());
    } else {
      attribute.numbers.push_back(value.ToNumber());
    }
  }
  return attributes;
}

}  // namespace

Schedule decodeSchedule(const Napi::Object& encoded, const std::function<Buffer&(int)>& bufferOf) {
  const auto operations = encoded.Get("operations").As<Napi::Array>();
  const auto attributes = encoded.Get("attributes").As<Napi::Array>();
  Words words(encoded.Get("words").As<Napi::Float64Array>());
  Schedule schedule{.dispatches = {}, .levelStarts = {}, .edgesSuffice = encoded.Get("edgesSuffice").ToBoolean()};
  const int count = operations.Length();
  for (int index = 0; index < count; index++) {
    Napi::HandleScope scope(encoded.Env());
    Dispatch& dispatch = schedule.dispatches.emplace_back();
    dispatch.operation = operations.Get(index).ToString();
    dispatch.attributes = decodeAttributes(attributes.Get(index).ToObject());
    if (words.take(1) == 1 || index == 0) schedule.levelStarts.push_back(index);
    for (std::vector<Operand>* operands : {&dispatch.inputs, &dispatch.outputs}) {
      for (int64_t n = words.take(); n > 0; n--)
        operands->push_back(decodeOperand(words, dispatch.operation, bufferOf));
    }
    for (int64_t n = words.take(); n > 0; n--) dispatch.after.push_back(words.take(index - 1));
  }
  schedule.levelStarts.push_back(count);
  return schedule;
}

}  // namespace slipway
