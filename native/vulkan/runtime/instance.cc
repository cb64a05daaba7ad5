#include "vulkan/runtime/instance.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>

#include "vulkan/runtime/pipelines.h"

namespace slipway::vulkan {
namespace {

#ifdef __APPLE__
constexpr char kLoader[] = "libvulkan.1.dylib";
#else
constexpr char kLoader[] = "libvulkan.so.1";
#endif

constexpr VkDeviceSize kLargestPage = 2 << 20;

// Spelt out, since older headers lack them.
constexpr char kPortabilityEnumeration[] = "VK_KHR_portability_enumeration";
constexpr VkInstanceCreateFlags kEnumeratePortability = 1;

thread_local std::string firstComplaint;

VkBool32 onComplaint(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                     const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
  if (firstComplaint.empty()) firstComplaint = data->pMessage;
  return VK_FALSE;
}

std::string explain(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "there is not enough memory. Use a smaller problem, more processes, or --device cpu.";
    case VK_ERROR_DEVICE_LOST:
      return "the device was lost, by a driver reset or a watchdog. Run again, or use --device cpu.";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
    case VK_ERROR_INITIALIZATION_FAILED:
      return "no working Vulkan 1.1 driver was found. Install your GPU's driver.";
    case VK_ERROR_LAYER_NOT_PRESENT:
      return "the validation layer is not installed.";
    default:
      return "error " + std::to_string(result) + ".";
  }
}

// `list` takes a count and an array, as Vulkan's functions that enumerate extensions do.
bool offers(const auto& list, std::string_view extension) {
  uint32_t count = 0;
  check(list(&count, nullptr), "list extensions");
  std::vector<VkExtensionProperties> offered(count);
  check(list(&count, offered.data()), "list extensions");
  return std::ranges::any_of(offered, [&](const auto& each) { return each.extensionName == extension; });
}

// The instance lives as long as the process.
VkInstance createInstance() {
  void* loader = dlopen(kLoader, RTLD_NOW | RTLD_LOCAL);
  if (!loader) fail(std::string("Vulkan's loader, ") + kLoader + ", is not installed.");
  const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));

  const bool validate = std::getenv("SLIPWAY_VULKAN_VALIDATE");
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const VkValidationFeatureEnableEXT synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronization};
  // Newer layers ignore what shaders access unless this is set.
  if (validate) setenv("VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1", 1);

  std::vector<const char*> extensions;
  if (validate) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  // The loader hides drivers that stand on another API, such as MoltenVK, unless they are asked for.
  const auto list = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
      find(nullptr, "vkEnumerateInstanceExtensionProperties"));
  const bool hides = offers([&](auto... into) { return list(nullptr, into...); }, kPortabilityEnumeration);
  if (hides) extensions.push_back(kPortabilityEnumeration);

  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "Slipway", .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo description{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                         .pNext = validate ? &features : nullptr,
                                         .flags = hides ? kEnumeratePortability : 0,
                                         .pApplicationInfo = &application,
                                         .enabledLayerCount = validate,
                                         .ppEnabledLayerNames = &layer,
                                         .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                         .ppEnabledExtensionNames = extensions.data()};
  VkInstance instance;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"));
  check(create(&description, nullptr, &instance), "start");
#define SLIPWAY_LOAD(name) name = reinterpret_cast<PFN_##name>(find(instance, #name));
  SLIPWAY_VULKAN_FUNCTIONS(SLIPWAY_LOAD)

  if (validate) {
    const VkDebugUtilsMessengerCreateInfoEXT listener{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                      .pfnUserCallback = onComplaint};
    VkDebugUtilsMessengerEXT messenger;
    check(vkCreateDebugUtilsMessengerEXT(instance, &listener, nullptr, &messenger), "listen to the validation layer");
  }
  return instance;
}

std::optional<Adapter> describe(VkPhysicalDevice handle) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(handle, &properties);
  const VkPhysicalDeviceLimits& limits = properties.limits;
  const bool suffices =
      std::min(limits.maxComputeWorkGroupSize[0], limits.maxComputeWorkGroupInvocations) >= kGroupSize &&
      limits.maxPerStageDescriptorStorageBuffers >= kBindings - 1;
  if (properties.apiVersion < VK_API_VERSION_1_1 || !suffices) return {};
  VkPhysicalDevice16BitStorageFeatures halves{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &halves};
  vkGetPhysicalDeviceFeatures2(handle, &features);
  VkPhysicalDeviceMaintenance3Properties allocation{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceProperties2 further{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &allocation};
  vkGetPhysicalDeviceProperties2(handle, &further);

  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(handle, &count, families.data());
  const auto family = std::ranges::find_if(families, [](auto& each) { return each.queueFlags & VK_QUEUE_COMPUTE_BIT; });
  if (family == families.end() || !halves.storageBuffer16BitAccess) return {};

  Adapter adapter{handle, static_cast<uint32_t>(family - families.begin()), limits};
  adapter.discrete = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  adapter.subset = offers([&](auto... into) { return vkEnumerateDeviceExtensionProperties(handle, nullptr, into...); },
                          kPortabilitySubset);
  vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
  adapter.info = {.name = properties.deviceName,
                  .float64 = features.features.shaderFloat64 == VK_TRUE,
                  .software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                  .sharedMemoryBytes = limits.maxComputeSharedMemorySize};
  for (uint32_t i = 0; i < adapter.memory.memoryHeapCount; i++) {
    const auto [bytes, flags] = adapter.memory.memoryHeaps[i];
    if (flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) {
      adapter.info.memoryBytes = std::max<int64_t>(adapter.info.memoryBytes, bytes);
    }
  }
  // AMD's drivers promise only 2 or 4 GiB. A buffer must stay within that when it is rounded up to whole pages.
  const VkDeviceSize largest = std::min<VkDeviceSize>(allocation.maxMemoryAllocationSize, adapter.info.memoryBytes);
  adapter.info.bufferBytes = largest / kLargestPage * kLargestPage;
  for (const auto& [name, kernel] : kernels()) adapter.info.kernels.push_back(name);
  return adapter;
}

std::vector<Adapter> findAdapters() {
  const VkInstance instance = createInstance();
  uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(instance, &count, nullptr), "list devices");
  std::vector<VkPhysicalDevice> handles(count);
  check(vkEnumeratePhysicalDevices(instance, &count, handles.data()), "list devices");
  std::vector<Adapter> found;
  for (VkPhysicalDevice handle : handles) {
    if (const auto adapter = describe(handle)) found.push_back(*adapter);
  }
  // A laptop often lists its integrated GPU before the faster one.
  std::ranges::stable_sort(found, {}, [](const Adapter& each) { return each.info.software ? 2 : !each.discrete; });
  return found;
}

}  // namespace

void check(VkResult result, const char* doing) {
  if (!firstComplaint.empty()) fail("Vulkan's validation layer reported: " + std::exchange(firstComplaint, {}));
  if (result < 0) fail(std::string("Vulkan could not ") + doing + ": " + explain(result));
}

const std::vector<Adapter>& adapters() {
  static const std::vector<Adapter> found = findAdapters();
  return found;
}

}  // namespace slipway::vulkan
