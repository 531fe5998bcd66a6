#include "rig/puppet.hpp"

#include "rig/measure.hpp"

namespace rig {

Puppet::Puppet(const Model& model, const sloth::Skeleton<float>& skeleton, Mode mode, Node& root)
    : mode_(mode), root_(root) {
    if (mode == Mode::packed) {
        pose_ = sloth::Pose<float>(skeleton);
        pose_.set_locals(model.rest);
        return;
    }
    nodes_.resize(model.rest.size());
    for (std::size_t joint = 0; joint < nodes_.size(); ++joint) {
        const std::int32_t parent = model.parents[joint];
        nodes_[joint].set_local_trs(model.rest[joint]);
        (parent < 0 ? root : nodes_[static_cast<std::size_t>(parent)]).add_child(nodes_[joint]);
    }
}

void Puppet::set_pose(std::span<const Trs> locals, std::span<const std::uint32_t> animated) {
    if (mode_ == Mode::packed) {
        pose_.set_locals(locals);
    } else {
        for (const std::uint32_t joint : animated) write(nodes_[joint], locals[joint]);
    }
}

void Puppet::write(Node& node, const Trs& local) const {
    node.set_local_trs(local);
    if (mode_ == Mode::eager) node.resolve_subtree();
}

void Puppet::resolve() {
    pose_.model_matrices();
    root_.resolve_subtree();
}

Node& Puppet::anchor(std::uint32_t joint) {
    if (mode_ != Mode::packed) return nodes_[joint];
    sloth::Socket<float>& socket = sockets_[joint];
    socket.attach(root_, pose_, joint);
    return socket;
}

std::vector<glm::mat4> model_matrices(const Model& model, const Clip& clip, float time, Mode mode) {
    std::vector<Trs> locals = model.rest;
    std::size_t cursor = 0;
    Sampler(model, clip).sample(time, cursor, locals);
    Node root;
    Puppet puppet(model, make_skeleton(model), mode, root);
    puppet.set_pose(locals, animated_joints(clip));

    const std::span<const glm::mat4> packed = puppet.pose().model_matrices();
    std::vector<glm::mat4> matrices(packed.begin(), packed.end());
    for (const Node& node : puppet.nodes()) matrices.push_back(node.world_matrix());
    return matrices;
}

}  // namespace rig
