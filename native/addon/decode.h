#pragma once

#include <napi.h>

#include <functional>

#include "addon/backend.h"

namespace slipway {

// Reads what main/compute/native/encode.ts wrote, and fails if any operand reaches outside its buffer.
Schedule decodeSchedule(const Napi::Object& encoded, const std::function<Buffer&(int)>& bufferOf);

}  // namespace slipway
