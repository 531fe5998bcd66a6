#include "gpu/device.hpp"

#include <algorithm>
#include <cstdio>
#include <string_view>
#include <tuple>
#include <vector>

#include <GLFW/glfw3.h>

#include "app/options.hpp"
#include "rig/text.hpp"

namespace gpu {
namespace {

constexpr const char* no_driver =
    "found no Vulkan 1.3 driver; install your GPU's, or the packages mesa-vulkan-drivers and libvulkan1";
constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

// Older Vulkan-Hpp passes the C types, and newer its own.
template <class Severity, class Type, class Data>
VKAPI_ATTR VkBool32 VKAPI_CALL report(Severity, Type, const Data* data, void*) {
    std::fprintf(stderr, "%s\n", data->pMessage);
    ++app::validation_messages;
    return VK_FALSE;
}

// General messages are the loader's, about drivers other than the one in use.
constexpr vk::DebugUtilsMessengerCreateInfoEXT messenger_info{
    .messageSeverity =
        vk::DebugUtilsMessageSeverityFlagBitsEXT::eWarning | vk::DebugUtilsMessageSeverityFlagBitsEXT::eError,
    .messageType = vk::DebugUtilsMessageTypeFlagBitsEXT::eValidation |
                   vk::DebugUtilsMessageTypeFlagBitsEXT::ePerformance,
    .pfnUserCallback = report};

bool offers(const std::vector<vk::ExtensionProperties>& extensions, std::string_view name) {
    return std::ranges::any_of(extensions,
                               [&](const auto& each) { return each.extensionName.data() == name; });
}

vk::raii::Instance make_instance(const vk::raii::Context& context, bool windowed, bool validate) {
    const vk::ApplicationInfo application{.pApplicationName = "sloth_shadows",
                                          .apiVersion = VK_API_VERSION_1_3};
    vk::InstanceCreateInfo info{.pApplicationInfo = &application};
    std::vector<const char*> extensions;
    if (windowed) {
        std::uint32_t count = 0;
        const char** names = glfwGetRequiredInstanceExtensions(&count);
        rig::require(names, no_driver);
        extensions.assign(names, names + count);
    }
    if (offers(context.enumerateInstanceExtensionProperties(),
               VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
        info.flags = vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR;
    }
    const auto synchronisation = vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
    const vk::ValidationFeaturesEXT features{.pNext = &messenger_info,
                                             .enabledValidationFeatureCount = 1,
                                             .pEnabledValidationFeatures = &synchronisation};
    if (validate) {
        extensions.insert(extensions.end(),
                          {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
        info.setPNext(&features).setPEnabledLayerNames(validation_layer);
    }
    try {
        return {context, info.setPEnabledExtensionNames(extensions)};
    } catch (const vk::LayerNotPresentError&) {
        throw std::runtime_error(
            "--validate needs the validation layer; install the package vulkan-validationlayers");
    } catch (const vk::IncompatibleDriverError&) {
        throw std::runtime_error(no_driver);
    }
}

vk::raii::Context load_vulkan() try { return {}; } catch (const std::runtime_error&) {
    throw std::runtime_error(no_driver);
}

// The best device, with a queue family that draws and, if there is a surface, presents to it.
std::pair<vk::raii::PhysicalDevice, std::uint32_t> choose_device(const vk::raii::Instance& instance,
                                                                 vk::SurfaceKHR surface) try {
    using enum vk::PhysicalDeviceType;
    const auto devices = instance.enumeratePhysicalDevices();
    for (const vk::PhysicalDeviceType type : {eDiscreteGpu, eIntegratedGpu, eVirtualGpu, eOther, eCpu}) {
        for (const vk::raii::PhysicalDevice& device : devices) {
            const vk::PhysicalDeviceProperties properties = device.getProperties();
            if (properties.deviceType != type || properties.apiVersion < VK_API_VERSION_1_3) continue;
            const auto families = device.getQueueFamilyProperties();
            for (std::uint32_t family = 0; family < families.size(); ++family) {
                if (!(families[family].queueFlags & vk::QueueFlagBits::eGraphics)) continue;
                if (!surface || device.getSurfaceSupportKHR(family, surface)) return {device, family};
            }
        }
    }
    throw std::runtime_error(no_driver);
} catch (const vk::InitializationFailedError&) {
    // The loader's answer when drivers are installed, but none has a device.
    throw std::runtime_error(no_driver);
}

}  // namespace

Device::Device(GLFWwindow* window, bool validate)
    : context(load_vulkan()), instance(make_instance(context, window != nullptr, validate)) {
    if (validate) messenger = instance.createDebugUtilsMessengerEXT(messenger_info);
    std::vector<const char*> extensions;
    if (window) {
        VkSurfaceKHR created = VK_NULL_HANDLE;
        const auto result = static_cast<vk::Result>(
            glfwCreateWindowSurface(static_cast<VkInstance>(*instance), window, nullptr, &created));
        rig::require(result == vk::Result::eSuccess, "cannot draw to the window: ", to_string(result));
        surface = vk::raii::SurfaceKHR(instance, created);
        extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    }
    std::uint32_t family = 0;
    std::tie(physical, family) = choose_device(instance, *surface);
    vk::PhysicalDeviceVulkan13Features features{.synchronization2 = VK_TRUE, .dynamicRendering = VK_TRUE};
    // A driver on top of another API, such as MoltenVK, makes the shadow map's sampler an optional feature.
    using Subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR;
    Subset subset{.mutableComparisonSamplers = VK_TRUE};
    if (offers(physical.enumerateDeviceExtensionProperties(), VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME)) {
        const auto offered = physical.getFeatures2<vk::PhysicalDeviceFeatures2, Subset>();
        rig::require(offered.get<Subset>().mutableComparisonSamplers == VK_TRUE,
                     "the device lacks mutableComparisonSamplers, which the shadow map needs");
        extensions.push_back(VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME);
        features.pNext = &subset;
    }

    const float priority = 1;
    const vk::DeviceQueueCreateInfo queue_info{
        .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &priority};
    handle = physical.createDevice(vk::DeviceCreateInfo{.pNext = &features}
                                       .setQueueCreateInfos(queue_info)
                                       .setPEnabledExtensionNames(extensions));
    queue = handle.getQueue(family, 0);
    pool_ = handle.createCommandPool(
        {.flags = vk::CommandPoolCreateFlagBits::eResetCommandBuffer, .queueFamilyIndex = family});
}

}  // namespace gpu
