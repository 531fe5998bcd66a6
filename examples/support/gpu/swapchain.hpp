#pragma once

#include <algorithm>
#include <optional>

#include "gpu/device.hpp"
#include "rig/text.hpp"

namespace gpu {

/// The window's images, made again whenever its size changes. Finished pictures are copied to them.
class Swapchain {
public:
    explicit Swapchain(const Device& device) : device_(device) {
        for (const vk::SurfaceFormatKHR each : device.physical.getSurfaceFormatsKHR(*device.surface)) {
            const bool srgb =
                each.format == vk::Format::eB8G8R8A8Srgb || each.format == vk::Format::eR8G8B8A8Srgb;
            if (srgb && each.colorSpace == vk::ColorSpaceKHR::eSrgbNonlinear) format_ = each.format;
        }
    }

    /// Takes the next image, which signals `acquired` when it is free, and gives its size. Empty if this
    /// frame must be skipped.
    std::optional<vk::Extent2D> acquire(vk::Extent2D window_size, vk::Semaphore acquired) try {
        if (built_for_ != window_size) rebuild(window_size);
        if (!built_for_) return std::nullopt;
        // A suboptimal image has been acquired all the same, and must be presented.
        const auto [result, index] = handle_.acquireNextImage(UINT64_MAX, acquired);
        index_ = index;
        return extent_;
    } catch (const vk::OutOfDateKHRError&) {
        built_for_.reset();
        return std::nullopt;
    }

    /// Fills the acquired image from `picture`, which has its size and is in `use::copy_from`.
    void record_fill(const Commands& commands, const Image& picture) const {
        const vk::Image image(handle_.getImages()[index_]);
        commands.begin({});
        transition(commands, image, use::copy_to.discarded(), use::copy_to);
        blit(commands, picture, 0, image, 0);
        transition(commands, image, use::copy_to, use::present);
        commands.end();
    }

    /// What the acquired image's commands must signal. Each image has its own, because only acquiring an
    /// image again shows that its last presentation has finished waiting.
    vk::Semaphore filled() const { return *filled_[index_]; }

    void present() try {
        const auto info = vk::PresentInfoKHR()
                              .setWaitSemaphores(*filled_[index_])
                              .setSwapchains(*handle_)
                              .setImageIndices(index_);
        if (device_.queue.presentKHR(info) == vk::Result::eSuboptimalKHR) built_for_.reset();
    } catch (const vk::OutOfDateKHRError&) {
        built_for_.reset();
    }

private:
    void rebuild(vk::Extent2D window_size) {
        built_for_.reset();
        const vk::SurfaceCapabilitiesKHR surface =
            device_.physical.getSurfaceCapabilitiesKHR(*device_.surface);
        const vk::ImageUsageFlags usage = vk::ImageUsageFlagBits::eTransferDst;
        rig::require(format_ != vk::Format::eUndefined && (surface.supportedUsageFlags & usage),
                     "the window takes no copy of an 8-bit sRGB picture; use --headless");
        const vk::Extent2D least = surface.minImageExtent, most = surface.maxImageExtent;
        extent_ = surface.currentExtent.width != UINT32_MAX
                      ? surface.currentExtent
                      : vk::Extent2D{std::clamp(window_size.width, least.width, most.width),
                                     std::clamp(window_size.height, least.height, most.height)};
        if (extent_.width == 0 || extent_.height == 0) return;

        // The lowest bit is "opaque" wherever that is supported.
        const auto alphas = static_cast<std::uint32_t>(surface.supportedCompositeAlpha);
        const std::uint32_t most_images = surface.maxImageCount > 0 ? surface.maxImageCount : UINT32_MAX;
        device_.handle.waitIdle();
        handle_ = device_.handle.createSwapchainKHR({
            .surface = *device_.surface,
            .minImageCount = std::min(surface.minImageCount + 1, most_images),
            .imageFormat = format_,
            .imageColorSpace = vk::ColorSpaceKHR::eSrgbNonlinear,
            .imageExtent = extent_,
            .imageArrayLayers = 1,
            .imageUsage = usage,
            .preTransform = surface.currentTransform,
            .compositeAlpha = static_cast<vk::CompositeAlphaFlagBitsKHR>(alphas & ~(alphas - 1)),
            .presentMode = vk::PresentModeKHR::eFifo,
            .clipped = VK_TRUE,
            .oldSwapchain = *handle_,
        });
        filled_.clear();
        while (filled_.size() < handle_.getImages().size())
            filled_.push_back(device_.handle.createSemaphore({}));
        built_for_ = window_size;
    }

    const Device& device_;
    vk::Format format_ = vk::Format::eUndefined;
    vk::raii::SwapchainKHR handle_ = nullptr;
    std::vector<vk::raii::Semaphore> filled_;
    vk::Extent2D extent_;
    std::optional<vk::Extent2D> built_for_;  ///< The window's size; empty while out of date.
    std::uint32_t index_ = 0;
};

}  // namespace gpu
