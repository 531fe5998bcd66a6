#pragma once

#include <memory>

#include <stb_image_write.h>
#include <glm/gtc/type_precision.hpp>

#include "app/window.hpp"
#include "gpu/device.hpp"

namespace gpu {

/// The window's images, which are recreated whenever its size changes. Finished pictures are copied to them.
class Swapchain {
public:
    explicit Swapchain(const Device& device) : device_(device) {
        for (const vk::SurfaceFormatKHR each : device.physical.getSurfaceFormatsKHR(*device.surface)) {
            const bool srgb =
                each.format == vk::Format::eB8G8R8A8Srgb || each.format == vk::Format::eR8G8B8A8Srgb;
            if (srgb && each.colorSpace == vk::ColorSpaceKHR::eSrgbNonlinear) format_ = each.format;
        }
    }

    /// Acquires the next image and returns its size, or nothing if this frame must be skipped. `acquired` is
    /// signalled once the image may be written.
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
        transition(commands, image, use::copy_to.discarded(), use::copy_to);
        blit(commands, picture, 0, image, 0);
        transition(commands, image, use::copy_to, use::present);
    }

    /// The semaphore that this frame's commands must signal. Each image has its own, because a semaphore is
    /// known to be free only when its image has been acquired again.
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
                     "the window takes no copy of an 8-bit sRGB picture; draw to a file instead");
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

/// Owns the picture that frames are drawn to, and copies it to the window or to a PNG. It also cycles through
/// the frames in flight, each with its own command buffer and fence.
class Screen {
public:
    static constexpr vk::Format format = vk::Format::eR8G8B8A8Srgb;

    /// `size` is used if `window` is null.
    Screen(const Device& device, const app::Window* window, glm::uvec2 size, std::size_t frames_in_flight)
        : device_(device),
          window_(window),
          size_(size),
          swapchain_(window ? std::make_unique<Swapchain>(device) : nullptr) {
        while (frames_.size() < frames_in_flight) {
            frames_.push_back({device.commands(), device.handle.createSemaphore({}),
                               device.handle.createFence({.flags = vk::FenceCreateFlagBits::eSignaled})});
        }
    }

    /// Waits for the next frame in flight, and begins its commands. False if it must be skipped.
    bool acquire() {
        const Frame& frame = frames_[index_];
        rig::require(device_.handle.waitForFences(*frame.done, VK_TRUE, UINT64_MAX) == vk::Result::eSuccess,
                     "the GPU does not answer");
        if (window_) size_ = window_->size();
        std::optional extent = vk::Extent2D{size_.x, size_.y};
        if (window_) extent = swapchain_->acquire(*extent, *frame.acquired);
        if (extent && picture_.extent != *extent) {
            using enum vk::ImageUsageFlagBits;
            device_.handle.waitIdle();
            picture_ = device_.image(format, *extent, eColorAttachment | eTransferSrc);
        }
        if (extent) frame.commands.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
        return extent.has_value();
    }

    std::size_t index() const { return index_; }
    const Commands& commands() const { return frames_[index_].commands; }
    const Image& picture() const { return picture_; }  ///< The commands leave it in `use::copy_from`.

    void submit() {
        const Frame& frame = frames_[index_];
        const vk::PipelineStageFlags first_write = vk::PipelineStageFlagBits::eTransfer;
        const vk::Semaphore filled = window_ ? swapchain_->filled() : vk::Semaphore();
        auto info = vk::SubmitInfo().setCommandBuffers(*frame.commands);
        if (window_) {
            swapchain_->record_fill(frame.commands, picture_);
            info.setWaitSemaphores(*frame.acquired)
                .setWaitDstStageMask(first_write)
                .setSignalSemaphores(filled);
        }
        frame.commands.end();
        device_.handle.resetFences(*frame.done);
        device_.queue.submit(info, *frame.done);
        if (window_) swapchain_->present();
        index_ = (index_ + 1) % frames_.size();
    }

    /// The last frame, as the bytes of a PNG file.
    std::string png() const {
        const glm::ivec2 size(picture_.extent.width, picture_.extent.height);
        rig::require(size.x > 0, "no frame was drawn, so there is no screenshot");
        const Buffer pixels = device_.buffer(std::size_t{4} * picture_.extent.width * picture_.extent.height,
                                             vk::BufferUsageFlagBits::eTransferDst, memory::readback);
        device_.run_now([&](const Commands& copy) {
            copy.copyImageToBuffer(*picture_.handle, use::copy_from.layout, *pixels.handle, picture_.whole());
        });
        const std::span rgba = pixels.as<glm::u8vec4>();
        const std::vector<glm::u8vec3> rgb(rgba.begin(), rgba.end());
        std::string file;
        const auto append = [](void* to, void* bytes, int count) {
            static_cast<std::string*>(to)->append(static_cast<char*>(bytes), static_cast<std::size_t>(count));
        };
        if (!stbi_write_png_to_func(append, &file, size.x, size.y, 3, rgb.data(), 0)) throw std::bad_alloc();
        return file;
    }

private:
    struct Frame {
        Commands commands;
        vk::raii::Semaphore acquired;
        vk::raii::Fence done;
    };

    const Device& device_;
    const app::Window* window_;
    glm::uvec2 size_;
    std::unique_ptr<Swapchain> swapchain_;
    Image picture_;
    std::vector<Frame> frames_;
    std::size_t index_ = 0;
};

}  // namespace gpu
