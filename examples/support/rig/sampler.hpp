#pragma once

#include "rig/travel.hpp"

namespace rig {

/// Plays one clip for any number of characters. It holds a whole pose for each key time, so that a sample is
/// one `sloth::cross_fade`. Cubic tracks, and clips too large for that, are evaluated track by track.
class Sampler {
public:
    /// `clip` must outlive the sampler. Root motion in `travel` is taken out, so the clip plays on the spot.
    Sampler(const Model& model, const Clip& clip, const Travel& travel = {});

    /// Writes every joint's local. `cursor` saves the search for a key: keep one for each character, starting
    /// from any value.
    void sample(float time, std::size_t& cursor, std::span<Trs> locals) const;

    const Clip& clip() const { return *clip_; }
    std::span<const std::uint32_t> joints() const { return joints_; }  ///< Those that may leave their rest.

private:
    const Clip* clip_;
    Travel travel_;
    std::vector<float> times_;  ///< A time comes twice where the pose jumps.
    std::vector<std::vector<Trs>> poses_;
    std::vector<const Track*> unbaked_;
    std::vector<std::uint32_t> roots_, joints_;
};

}  // namespace rig
