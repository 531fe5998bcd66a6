#include "shadows/gpu/device.hpp"

#include <cstdio>

#include <GLFW/glfw3.h>

#include "rig/text.hpp"
#include "shadows/gpu/validation.hpp"

namespace shadows {
namespace {

constexpr const char* no_driver =
    "found no Vulkan 1.3 driver; install your GPU's, or the packages mesa-vulkan-drivers and libvulkan1";
constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

VKAPI_ATTR VkBool32 VKAPI_CALL report(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                      const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
    std::fprintf(stderr, "%s\n", data->pMessage);
    ++validation_messages;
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
        const auto result =
            static_cast<vk::Result>(glfwCreateWindowSurface(*instance, window, nullptr, &created));
        rig::require(result == vk::Result::eSuccess, "cannot draw to the window: ", to_string(result));
        surface = vk::raii::SurfaceKHR(instance, created);
        extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    }
    std::uint32_t family = 0;
    std::tie(physical, family) = choose_device(instance, *surface);
    const char* const portability_subset = "VK_KHR_portability_subset";
    if (offers(physical.enumerateDeviceExtensionProperties(), portability_subset))
        extensions.push_back(portability_subset);

    const float priority = 1;
    const vk::DeviceQueueCreateInfo queue_info{
        .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &priority};
    const vk::PhysicalDeviceVulkan13Features features{.synchronization2 = VK_TRUE,
                                                      .dynamicRendering = VK_TRUE};
    handle = physical.createDevice(vk::DeviceCreateInfo{.pNext = &features}
                                       .setQueueCreateInfos(queue_info)
                                       .setPEnabledExtensionNames(extensions));
    queue = handle.getQueue(family, 0);
    pool_ = handle.createCommandPool(
        {.flags = vk::CommandPoolCreateFlagBits::eResetCommandBuffer, .queueFamilyIndex = family});
}

vk::raii::DeviceMemory Device::allocate(const vk::MemoryRequirements& needs,
                                        vk::MemoryPropertyFlags properties) const {
    const vk::PhysicalDeviceMemoryProperties memory = physical.getMemoryProperties();
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        if ((needs.memoryTypeBits >> type & 1) &&
            (memory.memoryTypes[type].propertyFlags & properties) == properties) {
            return handle.allocateMemory({.allocationSize = needs.size, .memoryTypeIndex = type});
        }
    }
    throw std::runtime_error("the device has no memory that is " + to_string(properties));
}

Buffer Device::buffer(std::size_t size, vk::BufferUsageFlags usage,
                      vk::MemoryPropertyFlags properties) const {
    vk::raii::Buffer created = handle.createBuffer({.size = size, .usage = usage});
    vk::raii::DeviceMemory memory = allocate(created.getMemoryRequirements(), properties);
    created.bindMemory(*memory, 0);
    void* mapped =
        properties & vk::MemoryPropertyFlagBits::eHostVisible ? memory.mapMemory(0, size) : nullptr;
    return {std::move(memory), std::move(created), mapped, size};
}

Buffer Device::host_buffer(std::size_t size, vk::BufferUsageFlags usage) const {
    return buffer(size, usage,
                  vk::MemoryPropertyFlagBits::eHostVisible | vk::MemoryPropertyFlagBits::eHostCoherent);
}

Buffer Device::static_buffer(std::span<const std::byte> bytes, vk::BufferUsageFlags usage) const {
    const Buffer staging = host_buffer(bytes.size(), vk::BufferUsageFlagBits::eTransferSrc);
    std::memcpy(staging.mapped, bytes.data(), bytes.size());
    Buffer result = buffer(bytes.size(), usage | vk::BufferUsageFlagBits::eTransferDst,
                           vk::MemoryPropertyFlagBits::eDeviceLocal);
    run_now([&](const Commands& copy) {
        copy.copyBuffer(*staging.handle, *result.handle, vk::BufferCopy{.size = bytes.size()});
    });
    return result;
}

Image Device::image(vk::Format format, vk::Extent2D extent, vk::ImageUsageFlags usage, std::uint32_t levels,
                    vk::SampleCountFlagBits samples) const {
    const vk::PhysicalDeviceLimits limits = physical.getProperties().limits;
    const std::uint32_t limit =
        std::min({limits.maxImageDimension2D, limits.maxFramebufferWidth, limits.maxFramebufferHeight});
    rig::require(std::max(extent.width, extent.height) <= limit, "an image of ", extent.width, 'x',
                 extent.height, " is past this device's limit of ", limit, " a side");
    vk::raii::Image created = handle.createImage({.imageType = vk::ImageType::e2D,
                                                  .format = format,
                                                  .extent = {extent.width, extent.height, 1},
                                                  .mipLevels = levels,
                                                  .arrayLayers = 1,
                                                  .samples = samples,
                                                  .usage = usage});
    vk::raii::DeviceMemory memory =
        allocate(created.getMemoryRequirements(), vk::MemoryPropertyFlagBits::eDeviceLocal);
    created.bindMemory(*memory, 0);
    vk::raii::ImageView whole = view(*created, format);
    return {std::move(memory), std::move(created), std::move(whole), extent};
}

vk::raii::ImageView Device::view(vk::Image image, vk::Format format) const {
    const bool depth = format >= vk::Format::eD16Unorm && format <= vk::Format::eD32Sfloat;
    const auto aspect = depth ? vk::ImageAspectFlagBits::eDepth : vk::ImageAspectFlagBits::eColor;
    return handle.createImageView({.image = image,
                                   .viewType = vk::ImageViewType::e2D,
                                   .format = format,
                                   .subresourceRange = {aspect, 0, VK_REMAINING_MIP_LEVELS, 0, 1}});
}

Commands Device::commands() const {
    return std::move(handle.allocateCommandBuffers({.commandPool = *pool_, .commandBufferCount = 1}).front());
}

void Device::run_now(const std::function<void(const Commands&)>& record) const {
    const Commands once = commands();
    once.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
    record(once);
    const vk::MemoryBarrier2 publish{.srcStageMask = use::copy_to.stages,
                                     .srcAccessMask = use::copy_to.access,
                                     .dstStageMask = use::Stage::eAllCommands | use::Stage::eHost,
                                     .dstAccessMask = use::Access::eMemoryRead};
    once.pipelineBarrier2(vk::DependencyInfo().setMemoryBarriers(publish));
    once.end();
    queue.submit(vk::SubmitInfo().setCommandBuffers(*once));
    queue.waitIdle();
}

void transition(const Commands& commands, vk::Image image, Use from, Use to, std::uint32_t first_level,
                std::uint32_t levels) {
    const bool depth = from.layout == use::depth.layout || to.layout == use::depth.layout;
    const auto aspect = depth ? vk::ImageAspectFlagBits::eDepth : vk::ImageAspectFlagBits::eColor;
    const vk::ImageMemoryBarrier2 barrier{.srcStageMask = from.stages,
                                          .srcAccessMask = from.access,
                                          .dstStageMask = to.stages,
                                          .dstAccessMask = to.access,
                                          .oldLayout = from.layout,
                                          .newLayout = to.layout,
                                          .image = image,
                                          .subresourceRange = {aspect, first_level, levels, 0, 1}};
    commands.pipelineBarrier2(vk::DependencyInfo().setImageMemoryBarriers(barrier));
}

}  // namespace shadows
