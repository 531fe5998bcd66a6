#include "gpu/device.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <tuple>

#include <GLFW/glfw3.h>

#include "app/program.hpp"
#include "gpu/loader.hpp"
#include "rig/text.hpp"

namespace gpu {
namespace {

#if defined(__APPLE__)
constexpr const char *get_driver = "install LunarG's Vulkan SDK, or Homebrew's molten-vk and vulkan-loader",
                     *get_layer = "install LunarG's Vulkan SDK";
#elif defined(_WIN32)
constexpr const char *get_driver = "install your GPU's", *get_layer = "install LunarG's Vulkan SDK";
#else
constexpr const char *get_driver = "install your GPU's, or on Debian mesa-vulkan-drivers and libvulkan1",
                     *get_layer = "on Debian, install vulkan-validationlayers";
#endif
constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

// The loader also reports a driver as missing when there is no memory to load it. An allocation of about that
// size tells the two apart, by throwing `bad_alloc`.
[[noreturn]] void refuse_missing(const char* what = "Vulkan 1.3 driver with push descriptors",
                                 const char* remedy = get_driver) {
    ::operator delete(::operator new (std::size_t{256} << 20));
    rig::refuse("found no ", what, "; ", remedy);
}

// A template, because older versions of Vulkan-Hpp pass the C types here, and newer ones pass their own.
template <class Severity, class Type, class Data>
VKAPI_ATTR VkBool32 VKAPI_CALL report(Severity, Type, const Data* data, void*) {
    std::fprintf(stderr, "%s\n", data->pMessage);
    ++app::validation_messages;
    return VK_FALSE;
}

// Messages of the general type are left out. They come from the loader, about drivers that are not in use.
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
    const vk::ApplicationInfo application{.pApplicationName = "sloth", .apiVersion = VK_API_VERSION_1_3};
    vk::InstanceCreateInfo info{.pApplicationInfo = &application};
    std::vector<const char*> extensions;
    if (windowed) {
        std::uint32_t count = 0;
        const char** names = glfwGetRequiredInstanceExtensions(&count);
        if (!names) refuse_missing();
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
        refuse_missing("validation layer", get_layer);
    } catch (const vk::IncompatibleDriverError&) {
        refuse_missing();
    }
}

// The Vulkan loader. It is opened at its first use and stays open, since GLFW may hold a function of it.
const vk::raii::Context& load_vulkan() try {
    static const vk::raii::Context context;
    return context;
} catch (const std::runtime_error&) {
    refuse_missing();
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
            if (!offers(device.enumerateDeviceExtensionProperties(), VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME))
                continue;
            const auto families = device.getQueueFamilyProperties();
            for (std::uint32_t family = 0; family < families.size(); ++family) {
                if (!(families[family].queueFlags & vk::QueueFlagBits::eGraphics)) continue;
                if (!surface || device.getSurfaceSupportKHR(family, surface)) return {device, family};
            }
        }
    }
    refuse_missing();
} catch (const vk::InitializationFailedError&) {
    // The loader throws this when drivers are installed, but none has a device.
    refuse_missing();
}

}  // namespace

PFN_vkGetInstanceProcAddr loader_entry() { return load_vulkan().getDispatcher()->vkGetInstanceProcAddr; }

Device::Device(GLFWwindow* window, bool validate)
    : instance(make_instance(load_vulkan(), window != nullptr, validate)) {
    if (validate) messenger = instance.createDebugUtilsMessengerEXT(messenger_info);
    std::vector<const char*> extensions{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME};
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
    vk::PhysicalDevicePortabilitySubsetFeaturesKHR subset{.mutableComparisonSamplers = VK_TRUE};
    if (offers(physical.enumerateDeviceExtensionProperties(), VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME)) {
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

std::vector<std::uint32_t> memory_types(const vk::PhysicalDeviceMemoryProperties& offered,
                                        std::uint32_t allowed, Memory memory) {
    std::vector<std::uint32_t> best, others;
    for (std::uint32_t type = 0; type < offered.memoryTypeCount; ++type) {
        const auto has = [&](vk::MemoryPropertyFlags flags) {
            return (offered.memoryTypes[type].propertyFlags & flags) == flags;
        };
        // A device lists these types even when the features that they need are not enabled.
        if (has(memory::Flag::eDeviceCoherentAMD) || has(memory::Flag::eProtected)) continue;
        if ((allowed >> type & 1) && has(memory.needed))
            (has(memory.preferred) ? best : others).push_back(type);
    }
    best.insert(best.end(), others.begin(), others.end());
    return best;
}

vk::raii::DeviceMemory Device::allocate(const vk::MemoryRequirements& needs, Memory memory) const {
    for (const std::uint32_t type :
         memory_types(physical.getMemoryProperties(), needs.memoryTypeBits, memory)) {
        try {
            return handle.allocateMemory({.allocationSize = needs.size, .memoryTypeIndex = type});
        } catch (const vk::OutOfDeviceMemoryError&) {
            continue;  // The part of a GPU's memory that the host can see may be only 256 MiB.
        }
    }
    throw std::runtime_error(
        rig::concat("ran out of memory: the device has no room for ", needs.size, " more bytes"));
}

Buffer Device::buffer(std::size_t size, vk::BufferUsageFlags usage, Memory memory) const {
    vk::raii::Buffer created = handle.createBuffer({.size = size, .usage = usage});
    vk::raii::DeviceMemory allocated = allocate(created.getMemoryRequirements(), memory);
    created.bindMemory(*allocated, 0);
    void* mapped = memory.needed & memory::Flag::eHostVisible ? allocated.mapMemory(0, size) : nullptr;
    return {std::move(allocated), std::move(created), mapped, size};
}

Buffer Device::filled(std::span<const std::byte> bytes, vk::BufferUsageFlags usage) const {
    Buffer result = buffer(bytes.size(), usage, memory::upload);
    std::memcpy(result.mapped, bytes.data(), bytes.size());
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
    vk::raii::DeviceMemory allocated = allocate(created.getMemoryRequirements(), memory::device);
    created.bindMemory(*allocated, 0);
    const bool depth = static_cast<bool>(usage & vk::ImageUsageFlagBits::eDepthStencilAttachment);
    const auto aspect = depth ? vk::ImageAspectFlagBits::eDepth : vk::ImageAspectFlagBits::eColor;
    vk::raii::ImageView view = handle.createImageView({.image = *created,
                                                       .viewType = vk::ImageViewType::e2D,
                                                       .format = format,
                                                       .subresourceRange = {aspect, 0, levels, 0, 1}});
    return {std::move(allocated), std::move(created), std::move(view), extent};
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

void blit(const Commands& commands, const Image& from, std::uint32_t from_level, vk::Image to,
          std::uint32_t to_level) {
    const auto box = [&](std::uint32_t level) {
        const auto side = [&](std::uint32_t whole) { return std::max(static_cast<int>(whole >> level), 1); };
        return std::array{vk::Offset3D{}, vk::Offset3D{side(from.extent.width), side(from.extent.height), 1}};
    };
    const auto colour = vk::ImageAspectFlagBits::eColor;
    const vk::ImageBlit region{
        {colour, from_level, 0, 1}, box(from_level), {colour, to_level, 0, 1}, box(to_level)};
    commands.blitImage(*from.handle, use::copy_from.layout, to, use::copy_to.layout, region,
                       vk::Filter::eLinear);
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

}  // namespace gpu
