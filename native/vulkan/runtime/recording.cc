#include "vulkan/runtime/recording.h"

#include <algorithm>

#include "vulkan/runtime/step.h"

namespace slipway::vulkan {
namespace {

// Every binding needs memory. Unused inputs and outputs get different bytes, or they would seem to conflict.
constexpr VkDeviceSize kUnusedRange = 256, kUnusedBytes = 2 * kUnusedRange;

class CommandRecording : public Recording {
 public:
  CommandRecording(const Schedule& schedule, Context& context, Pipelines& pipelines)
      : context_(context), pipelines_(pipelines) {
    const std::vector<int>& starts = schedule.levelStarts;
    Extras extras;
    VkDeviceSize partialBytes = 0, ticketBytes = 0;
    for (size_t level = 0; level + 1 < starts.size(); level++) {
      extras.partialBytes = extras.ticketBytes = 0;
      for (int i = starts[level]; i < starts[level + 1]; i++) {
        steps_.push_back(prepareStep(schedule.dispatches[i], context.adapter, pipelines, extras));
      }
      partialBytes = std::max(partialBytes, extras.partialBytes);
      ticketBytes = std::max(ticketBytes, extras.ticketBytes);
    }
    // A device may allow only 4,096 allocations, and a plan with collectives has a recording between any two.
    starts_ = {.partials = kUnusedBytes,
               .tickets = kUnusedBytes + partialBytes,
               .constants = kUnusedBytes + partialBytes + ticketBytes};
    memory_ = context.allocate(starts_.constants + extras.constants.size());
    context.write(*memory_, starts_.constants, extras.constants.data(), extras.constants.size());
    createDescriptors();

    commands_ = context.record([&](VkCommandBuffer commands) {
      for (size_t level = 0; level + 1 < starts.size(); level++) {
        if (level > 0) barrier(commands);
        for (int i = starts[level]; i < starts[level + 1]; i++) dispatch(commands, i);
      }
    });
  }

  void launch() override { context_.submit(commands_.get()); }

  std::vector<double> profile() override {
    const VkPhysicalDeviceLimits& limits = context_.adapter.limits;
    if (!limits.timestampComputeAndGraphics) fail(context_.adapter.info.name + " cannot time its dispatches.");
    const uint32_t count = steps_.size() + 1;
    const Owned<VkQueryPool> clock = context_.create(
        vkCreateQueryPool, vkDestroyQueryPool,
        {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = count},
        "create timestamps");
    context_.runOnce([&](VkCommandBuffer commands) {
      vkCmdResetQueryPool(commands, clock.get(), 0, count);
      for (uint32_t i = 0; i < count; i++) {
        if (i > 0) dispatch(commands, i - 1);
        barrier(commands);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock.get(), i);
      }
    });
    std::vector<uint64_t> ticks(count);
    check(vkGetQueryPoolResults(context_.device(), clock.get(), 0, count, 8 * count, ticks.data(), 8,
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read timestamps");
    std::vector<double> milliseconds;
    for (uint32_t i = 1; i < count; i++)
      milliseconds.push_back((ticks[i] - ticks[i - 1]) * 1e-6 * limits.timestampPeriod);
    return milliseconds;
  }

 private:
  VkDescriptorBufferInfo resolve(uint32_t binding, VkDescriptorBufferInfo range) const {
    const bool writable = binding >= kFirstOutput && binding <= kTickets;
    if (range.range == 0) return {handleOf(*memory_), writable ? kUnusedRange : 0, kUnusedRange};
    if (!range.buffer) {
      range.buffer = handleOf(*memory_);
      range.offset += binding == kPartials  ? starts_.partials
                      : binding == kTickets ? starts_.tickets
                                            : starts_.constants;
    }
    return range;
  }

  void createDescriptors() {
    const uint32_t count = steps_.size();
    if (count == 0) return;
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count * (kBindings - 1)},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count}};
    pool_ = context_.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                            {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, count, 2, sizes},
                            "create descriptors");
    const std::vector<VkDescriptorSetLayout> layouts(count, pipelines_.setLayout.get());
    const VkDescriptorSetAllocateInfo wanted{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_.get(),
                                             count, layouts.data()};
    sets_.resize(count);
    check(vkAllocateDescriptorSets(context_.device(), &wanted, sets_.data()), "create descriptors");
    for (uint32_t i = 0; i < count; i++) {
      for (uint32_t binding = 0; binding < kBindings; binding++) {
        const VkDescriptorBufferInfo range = resolve(binding, steps_[i].ranges[binding]);
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = sets_[i],
                                         .dstBinding = binding,
                                         .descriptorCount = 1,
                                         .descriptorType = typeOf(binding),
                                         .pBufferInfo = &range};
        vkUpdateDescriptorSets(context_.device(), 1, &write, 0, nullptr);
      }
    }
  }

  void dispatch(VkCommandBuffer commands, int index) const {
    const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    vkCmdBindPipeline(commands, compute, steps_[index].pipeline);
    vkCmdBindDescriptorSets(commands, compute, pipelines_.layout.get(), 0, 1, &sets_[index], 0, nullptr);
    vkCmdDispatch(commands, steps_[index].grid[0], steps_[index].grid[1], 1);
  }

  Context& context_;
  const Pipelines& pipelines_;
  std::vector<Step> steps_;
  std::unique_ptr<DeviceBuffer> memory_;
  struct {
    VkDeviceSize partials, tickets, constants;
  } starts_;
  Owned<VkDescriptorPool> pool_;
  std::vector<VkDescriptorSet> sets_;
  Owned<VkCommandBuffer> commands_;
};

}  // namespace

std::unique_ptr<Recording> recordSchedule(const Schedule& schedule, Context& context, Pipelines& pipelines) {
  return std::make_unique<CommandRecording>(schedule, context, pipelines);
}

}  // namespace slipway::vulkan
