// A crowd's skinning matrices.

#include "crowd_job.hpp"
#include "poses.hpp"

namespace bench {
namespace {

using enum Kind;

template <Kind K>
class PosePalettes : Poses, public InSceneOrder {
public:
    explicit PosePalettes(const Scene& scene) : Poses(scene), frames_(scene.frames_as<Local>()) {
        if constexpr (K == palette_ticks) {
            for (std::size_t i = 0; i < poses_.size(); ++i) {
                poses_[i].capture();
                set_frame(i, 1);
                poses_[i].capture();
            }
        }
    }

    void draw(std::size_t step, std::span<glm::mat4> out) {
        for (std::size_t i = 0; i < poses_.size(); ++i) {
            if constexpr (K == palette) set_frame(i, step % 2);
            if constexpr (K == palette_ticks) {
                write(poses_[i], out.subspan(i * joints_, joints_), weight_at(step));
            } else {
                write(poses_[i], out.subspan(i * joints_, joints_));
            }
        }
    }

private:
    void set_frame(std::size_t pose, std::size_t frame) {
        poses_[pose].set_locals(std::span(frames_[frame]).subspan(pose * joints_, joints_));
    }

    void write(const sloth::Pose<float>& pose, std::span<glm::mat4> out, auto... alpha) const {
        std::ignore = pose.write_palette(out, alpha...);
    }

    std::array<std::vector<Local>, 2> frames_;
};

template <Kind... Kinds>
bool enter_poses() {
    return (enter_job<DrawJob<PosePalettes<Kinds>>>("Pose", "plain", Kinds) && ...);
}

// With no inverse binds, the palette holds the model matrices.
const bool entered = enter_poses<palette, palette_clean, palette_ticks>() &&
                     enter_job<DrawJob<PosePalettes<palette_ticks>>>("Pose", "palette", interpolate);

}  // namespace
}  // namespace bench
