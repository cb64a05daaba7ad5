#include "vulkan/runtime/pipelines.h"

namespace slipway::vulkan {
namespace {

const std::vector<uint32_t>& spirvOf(const std::string& shader) {
  static const std::map<std::string, std::vector<uint32_t>> shaders = {
#include "shaders.inc"
  };
  return shaders.at(shader);
}

}  // namespace

Pipelines::Pipelines(const Context& context) : context_(context) {
  std::array<VkDescriptorSetLayoutBinding, kBindings> bindings;
  for (uint32_t i = 0; i < kBindings; i++) bindings[i] = {i, typeOf(i), 1, VK_SHADER_STAGE_COMPUTE_BIT};
  setLayout = context.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                             {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                              .bindingCount = kBindings,
                              .pBindings = bindings.data()},
                             "create a descriptor layout");
  const VkDescriptorSetLayout set = setLayout.get();
  layout =
      context.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                     {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set},
                     "create a pipeline layout");
}

VkPipeline Pipelines::get(const std::string& shader, const Constants& constants) {
  Owned<VkPipeline>& pipeline = compiled_[{shader, constants}];
  if (pipeline) return pipeline.get();

  const std::vector<uint32_t>& words = spirvOf(shader);
  const Owned<VkShaderModule> code = context_.create(
      vkCreateShaderModule, vkDestroyShaderModule,
      {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = 4 * words.size(), .pCode = words.data()},
      "load a shader");
  std::array<VkSpecializationMapEntry, std::tuple_size_v<Constants>> entries;
  for (uint32_t i = 0; i < entries.size(); i++) entries[i] = {i, 4 * i, 4};
  const VkSpecializationInfo specialization{entries.size(), entries.data(), sizeof constants, constants.data()};
  const VkComputePipelineCreateInfo description{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                                .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                          .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                          .module = code.get(),
                                                          .pName = "main",
                                                          .pSpecializationInfo = &specialization},
                                                .layout = layout.get()};
  VkPipeline handle;
  check(vkCreateComputePipelines(context_.device(), VK_NULL_HANDLE, 1, &description, nullptr, &handle),
        "compile a shader");
  pipeline = {handle, [device = context_.device()](VkPipeline old) { vkDestroyPipeline(device, old, nullptr); }};
  return handle;
}

}  // namespace slipway::vulkan
