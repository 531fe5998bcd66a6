#pragma once

#include <map>

#include <sloth/socket.hpp>

#include "rig/model.hpp"

namespace rig {

/// How joints are kept: as nodes recomputed on every write, as nodes computed when read, or in a
/// `sloth::Pose`.
enum class Mode { eager, lazy, packed };
inline constexpr std::array modes{Mode::eager, Mode::lazy, Mode::packed};

constexpr const char* to_string(Mode mode) {
    return std::array{"eager", "lazy", "packed"}[static_cast<std::size_t>(mode)];
}

/// One character's joints under `root`, which must outlive it. It starts in the rest pose.
class Puppet {
public:
    Puppet(const Model& model, const sloth::Skeleton<float>& skeleton, Mode mode, Node& root);

    /// Takes `locals`, one per joint, of which only those listed in `animated` differ from the last pose.
    void set_pose(std::span<const Trs> locals, std::span<const std::uint32_t> animated);

    /// Moves the root, and the whole character with it.
    void set_place(const Trs& place) { write(root_, place); }

    /// Computes now what a read would compute later, so that it can be timed.
    void resolve();

    /// A node that follows `joint`: the joint itself, or a socket on it when packed.
    Node& anchor(std::uint32_t joint);

    std::span<Node> nodes() { return nodes_; }                ///< Empty when packed.
    const sloth::Pose<float>& pose() const { return pose_; }  ///< Empty unless packed.

private:
    void write(Node& node, const Trs& local) const;

    Mode mode_;
    Node& root_;
    std::vector<Node> nodes_;
    sloth::Pose<float> pose_;
    std::map<std::uint32_t, sloth::Socket<float>> sockets_;
};

/// Each joint's matrix in the model's own space at `time` of `clip`, as a puppet of `mode` computes it.
std::vector<glm::mat4> model_matrices(const Model& model, const Clip& clip, float time, Mode mode);

}  // namespace rig
