#pragma once

#include <optional>

#include "shadows/gpu/device.hpp"

namespace shadows {

/// Where the colour pass leaves its picture.
struct Target {
    vk::Image image;
    vk::ImageView view;
    vk::Extent2D extent;
};

/// The window's images, made again whenever its size changes.
class Swapchain {
public:
    /// Throws unless the surface offers an 8-bit sRGB format.
    explicit Swapchain(const Device& device);

    vk::Format format() const { return format_; }

    /// The next image, which signals `acquired` when it may be drawn to. Empty if this frame must be skipped.
    std::optional<Target> acquire(vk::Extent2D window_size, vk::Semaphore acquired);

    /// What the acquired image's commands must signal. Each image has its own, because only acquiring an
    /// image again shows that its last presentation has finished waiting.
    vk::Semaphore drawn() const { return *slots_[index_].drawn; }

    void present();

private:
    struct Slot {
        vk::Image image;
        vk::raii::ImageView view;
        vk::raii::Semaphore drawn;
    };

    void rebuild(vk::Extent2D window_size);

    const Device& device_;
    vk::Format format_ = vk::Format::eUndefined;
    vk::raii::SwapchainKHR handle_ = nullptr;
    std::vector<Slot> slots_;
    vk::Extent2D extent_;
    std::optional<vk::Extent2D> built_for_;  ///< The window's size; empty while out of date.
    std::uint32_t index_ = 0;
};

}  // namespace shadows
