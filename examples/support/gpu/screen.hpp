#pragma once

#include <memory>
#include <string>

#include <stb_image_write.h>
#include <glm/gtc/type_precision.hpp>

#include "app/window.hpp"
#include "gpu/swapchain.hpp"

namespace gpu {

/// The picture that frames are drawn to, its way to the window, and the turns that frames in flight take.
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
            frames_.push_back({device.commands(), device.commands(), device.handle.createSemaphore({}),
                               device.handle.createFence({.flags = vk::FenceCreateFlagBits::eSignaled})});
        }
    }

    /// Waits until the next frame in flight is free. False if this frame must be skipped.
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
        return extent.has_value();
    }

    std::size_t index() const { return index_; }
    const Commands& commands() const { return frames_[index_].commands; }
    const Image& picture() const { return picture_; }  ///< The commands leave it in `use::copy_from`.

    void submit() {
        const Frame& frame = frames_[index_];
        const vk::PipelineStageFlags first_write = vk::PipelineStageFlagBits::eTransfer;
        const vk::Semaphore filled = window_ ? swapchain_->filled() : vk::Semaphore();
        const std::array both{*frame.commands, *frame.to_window};
        auto info = vk::SubmitInfo().setCommandBuffers(*frame.commands);
        if (window_) {
            swapchain_->record_fill(frame.to_window, picture_);
            info.setCommandBuffers(both);
            info.setWaitSemaphores(*frame.acquired)
                .setWaitDstStageMask(first_write)
                .setSignalSemaphores(filled);
        }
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
        rig::require(stbi_write_png_to_func(append, &file, size.x, size.y, 3, rgb.data(), 0) != 0,
                     "cannot encode the screenshot");
        return file;
    }

private:
    struct Frame {
        Commands commands, to_window;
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
