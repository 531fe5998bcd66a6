#include "shadows/gpu/swapchain.hpp"

#include <algorithm>

namespace shadows {

Swapchain::Swapchain(const Device& device) : device_(device) {
    for (const auto [format, space] : device.physical.getSurfaceFormatsKHR(*device.surface)) {
        const bool srgb = format == vk::Format::eB8G8R8A8Srgb || format == vk::Format::eR8G8B8A8Srgb;
        if (srgb && space == vk::ColorSpaceKHR::eSrgbNonlinear) format_ = format;
    }
    if (format_ == vk::Format::eUndefined)
        throw std::runtime_error("the window offers no 8-bit sRGB format; use --headless");
}

void Swapchain::rebuild(vk::Extent2D window_size) {
    built_for_.reset();
    const vk::SurfaceCapabilitiesKHR surface = device_.physical.getSurfaceCapabilitiesKHR(*device_.surface);
    extent_ = surface.currentExtent;
    if (extent_.width == UINT32_MAX) {
        extent_.width =
            std::clamp(window_size.width, surface.minImageExtent.width, surface.maxImageExtent.width);
        extent_.height =
            std::clamp(window_size.height, surface.minImageExtent.height, surface.maxImageExtent.height);
    }
    if (extent_.width == 0 || extent_.height == 0) return;

    // The lowest bit is "opaque" wherever that is supported.
    const auto alphas = static_cast<std::uint32_t>(surface.supportedCompositeAlpha);
    const std::uint32_t most_images = surface.maxImageCount > 0 ? surface.maxImageCount : UINT32_MAX;
    device_.handle.waitIdle();
    slots_.clear();
    handle_ = device_.handle.createSwapchainKHR({
        .surface = *device_.surface,
        .minImageCount = std::min(surface.minImageCount + 1, most_images),
        .imageFormat = format_,
        .imageColorSpace = vk::ColorSpaceKHR::eSrgbNonlinear,
        .imageExtent = extent_,
        .imageArrayLayers = 1,
        .imageUsage = vk::ImageUsageFlagBits::eColorAttachment,
        .preTransform = surface.currentTransform,
        .compositeAlpha = static_cast<vk::CompositeAlphaFlagBitsKHR>(alphas & ~(alphas - 1)),
        .presentMode = vk::PresentModeKHR::eFifo,
        .clipped = VK_TRUE,
        .oldSwapchain = *handle_,
    });
    for (const auto handle : handle_.getImages()) {
        const vk::Image image(handle);
        slots_.push_back({image, device_.view(image, format_), device_.handle.createSemaphore({})});
    }
    built_for_ = window_size;
}

std::optional<Target> Swapchain::acquire(vk::Extent2D window_size, vk::Semaphore acquired) {
    if (built_for_ != window_size) rebuild(window_size);
    if (!built_for_) return std::nullopt;
    try {
        // A suboptimal image has been acquired all the same, and must be presented.
        const auto [result, index] = handle_.acquireNextImage(UINT64_MAX, acquired);
        index_ = index;
        return Target{slots_[index_].image, *slots_[index_].view, extent_};
    } catch (const vk::OutOfDateKHRError&) {
        built_for_.reset();
        return std::nullopt;
    }
}

void Swapchain::present() {
    const vk::Semaphore wait = drawn();
    const auto info =
        vk::PresentInfoKHR().setWaitSemaphores(wait).setSwapchains(*handle_).setImageIndices(index_);
    try {
        if (device_.queue.presentKHR(info) == vk::Result::eSuboptimalKHR) built_for_.reset();
    } catch (const vk::OutOfDateKHRError&) {
        built_for_.reset();
    }
}

}  // namespace shadows
