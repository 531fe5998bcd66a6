#pragma once

// The whole frame of a game. A step draws one frame, and every other step runs a tick first.

#include <span>

#include "allocations.hpp"
#include "job.hpp"
#include "script.hpp"

namespace bench {

constexpr std::size_t frames_in_flight = 3;

/// Where a node was drawn in the last frame and where it is drawn now, for motion vectors.
struct Instance {
    glm::mat4 previous, current;
};

/// What the GPU would read in one frame in flight.
struct FrameBuffers {
    LineVector<Instance> instances;    ///< One for each node.
    LineVector<glm::mat3x4> palettes;  ///< One for each joint of each character.
};

template <class Game>
class FrameJob final : public Job {
public:
    /// Plays one cycle of ticks, so that the game's arrays have reached their full size. The count of its
    /// memory leaves out the script and the GPU's buffers, which are the same for every game.
    explicit FrameJob(const Scene& scene) : script_(*scene.script) {
        for (std::size_t tick = 0; tick < Script::cycle; ++tick)
            for (const Trs& local : script_.ticks[tick].joint_locals)
                joint_locals_[tick].push_back(local.as<Local>());
        for (FrameBuffers& buffers : buffers_) {
            buffers.instances.resize(scene.size());
            buffers.palettes.resize(script_.characters * script_.joints());
        }
        start_counting();
        game_ = std::make_unique<Game>(scene);
        while (frames_ < 2 * Script::cycle) play_frame();
        bytes_ = stop_counting().bytes;
    }

    void step() override { play_frame(); }

    /// Every buffer, and the world matrices that gameplay code would read.
    std::vector<glm::mat4> results() override {
        std::vector<glm::mat4> matrices;
        for (const FrameBuffers& buffers : buffers_) {
            for (const Instance& instance : buffers.instances)
                matrices.insert(matrices.end(), {instance.previous, instance.current});
            for (const glm::mat3x4& rows : buffers.palettes) matrices.push_back(to_mat4(rows));
        }
        for (std::size_t node = 0; node < buffers_[0].instances.size(); ++node)
            matrices.push_back(game_->world(node));
        return matrices;
    }

    std::optional<std::int64_t> bytes_held() const override { return bytes_; }

private:
    using Local = typename Game::Local;

    void play_frame() {
        const bool starts_tick = frames_ % 2 == 0;
        const std::size_t tick = frames_ / 2 % Script::cycle, channel = frames_ % frames_in_flight;
        if (starts_tick) game_->tick(script_.ticks[tick], std::span<const Local>(joint_locals_[tick]));
        game_->draw(starts_tick ? 0.25F : 0.75F, channel, buffers_[channel]);
        ++frames_;
    }

    const Script& script_;
    std::array<std::vector<Local>, Script::cycle> joint_locals_;
    std::array<FrameBuffers, frames_in_flight> buffers_;
    std::unique_ptr<Game> game_;
    std::size_t frames_ = 0;
    std::int64_t bytes_ = 0;
};

}  // namespace bench
