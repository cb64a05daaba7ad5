#pragma once

#include "vulkan/runtime/pipelines.h"

namespace slipway::vulkan {

// One command buffer: each level's dispatches, with a pipeline barrier between levels and nowhere else.
std::unique_ptr<Recording> recordSchedule(const Schedule& schedule, Context& context, Pipelines& pipelines);

}  // namespace slipway::vulkan
