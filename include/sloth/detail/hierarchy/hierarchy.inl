// The definitions of `Hierarchy`'s members. hierarchy.hpp documents them.

namespace sloth {

template <Scalar T, AxisConvention Axes>
Hierarchy<T, Axes>::Hierarchy(Hierarchy&& other) noexcept
    : storage_(std::move(other.storage_.channels), std::move(other.storage_.local_channels),
               &detail::notify_node<T, Axes>) {
    detail::take_nodes(storage_, other.storage_);
}

template <Scalar T, AxisConvention Axes>
auto Hierarchy<T, Axes>::operator=(const Hierarchy& other) -> Hierarchy& {
    if (this == &other) return *this;
    detail::NodeCopy<T, Axes>{storage_, other.storage_}.run();
    return *this;
}

template <Scalar T, AxisConvention Axes>
auto Hierarchy<T, Axes>::operator=(Hierarchy&& other) noexcept -> Hierarchy& {
    if (this != &other) detail::move_nodes(storage_, other.storage_);
    return *this;
}

template <Scalar T, AxisConvention Axes>
NodeId Hierarchy<T, Axes>::create(NodeId parent) {
    if ((parent && !contains(parent)) || !detail::make_room(storage_, 1)) return {};
    return detail::create_node<T, Axes>(storage_, view(parent), {}).id();
}

template <Scalar T, AxisConvention Axes>
NodeId Hierarchy<T, Axes>::create_at(std::uint32_t slot, NodeId parent) {
    const std::size_t limit = (std::max)(std::size_t{slot_count()}, storage_.reserved) + (1U << 20);
    if (slot > limit || slot >= storage_.slot_limit || id_at(slot) || (parent && !contains(parent)))
        return {};
    storage_.reserve(std::size_t{slot} + 1);
    return detail::create_node<T, Axes>(storage_, view(parent), {}, slot + 1).id();
}

template <Scalar T, AxisConvention Axes>
inline Status Hierarchy<T, Axes>::destroy(NodeId id) {
    const View node = view(id);
    if (!node) return Status::stale_id;
    if (node.first_child()) detail::orphan_children(node);
    detail::destroy_leaf(node);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
Status Hierarchy<T, Axes>::destroy_subtree(NodeId id) noexcept {
    if (!contains(id)) return Status::stale_id;
    detail::destroy_tree(view(id));
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
NodeId Hierarchy<T, Axes>::clone_subtree(const ConstNodeRef<T, Axes>& original) {
    return detail::clone_nodes(storage_, original.self(), [](View, View) {}).id();
}

template <Scalar T, AxisConvention Axes>
template <std::invocable<NodeId, NodeId> Copied>
NodeId Hierarchy<T, Axes>::clone_subtree(const ConstNodeRef<T, Axes>& original, Copied&& copied) {
    // Collect the pairs and call `copied` only after the copying has finished, so that it may edit either
    // hierarchy.
    std::vector<std::pair<NodeId, NodeId>> pairs;
    const View top = original.self();
    for (View node = top; node; node = detail::next_within(node, top))
        pairs.emplace_back(node.id(), NodeId());
    auto next = pairs.begin();
    const NodeId root =
        detail::clone_nodes(storage_, top, [&](View, View copy) { next++->second = copy.id(); }).id();
    if (root)
        for (const auto& [from, to] : pairs) copied(from, to);
    return root;
}

template <Scalar T, AxisConvention Axes>
Status Hierarchy<T, Axes>::set_world_poses(std::span<const NodeId> ids, std::span<const vec3> positions,
                                           std::span<const quat> rotations) {
    if (positions.size() != ids.size() || rotations.size() != ids.size()) return Status::size_mismatch;
    return detail::WorldPoses<T, Axes>{storage_, ids, positions, rotations}.set_all();
}

template <Scalar T, AxisConvention Axes>
auto Hierarchy<T, Axes>::world_matrices() const -> std::span<const mat4> {
    resolve();
    return storage_.locked([&] { return detail::matrices_by_slot(storage_); });
}

template <Scalar T, AxisConvention Axes>
template <std::invocable<std::uint32_t, const glm::mat<4, 4, T>&> Changed,
          std::invocable<std::uint32_t> Released>
Status Hierarchy<T, Axes>::drain(std::size_t channel, Changed&& changed, Released&& released) {
    static_assert(
        !detail::RoundsToFloat<Changed, T>,
        "Hierarchy::drain: this callback would round a double matrix to float. Take a glm::dmat4, or "
        "call drain_into(channel, buffer, origin).");
    if (channel >= detail::Channels::limit) return Status::bad_index;
    detail::drain_channel(storage_, channel, changed, released);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
template <std::invocable<std::uint32_t> Changed, std::invocable<std::uint32_t> Released>
Status Hierarchy<T, Axes>::drain_local(std::size_t channel, Changed&& changed, Released&& released) {
    if (channel >= detail::Channels::limit) return Status::bad_index;
    detail::drain_edits(storage_, channel, changed, released);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
Status Hierarchy<T, Axes>::drain_into(std::size_t channel, std::span<mat4> matrices) {
    if (const Status status = check_drain(channel, matrices.size()); status != Status::ok) return status;
    const detail::LockGuard guard(storage_.lock);
    detail::drain_matrices(storage_, detail::open_buffer(storage_, channel, matrices, vec3(T(0))),
                           matrices.data());
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
Status Hierarchy<T, Axes>::drain_into(std::size_t channel, std::span<mat3x4> rows) {
    if (const Status status = check_drain(channel, rows.size()); status != Status::ok) return status;
    const detail::LockGuard guard(storage_.lock);
    detail::drain_converted(storage_, detail::open_buffer(storage_, channel, rows, vec3(T(0))), rows.data(),
                            [](const mat4& world) -> const mat4& { return world; });
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
template <class Matrix>
Status Hierarchy<T, Axes>::drain_relative(std::size_t channel, std::span<Matrix> buffer, const vec3& origin) {
    if (const Status status = check_drain(channel, buffer.size()); status != Status::ok) return status;
    if (!detail::is_finite(origin)) return Status::not_finite;
    const detail::LockGuard guard(storage_.lock);
    detail::drain_converted(storage_, detail::open_buffer(storage_, channel, buffer, origin), buffer.data(),
                            [origin](const mat4& world) { return detail::camera_relative(world, origin); });
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
template <std::invocable<std::size_t, const detail::GroupJob<T, Axes>&> ParallelFor>
Status Hierarchy<T, Axes>::drain_into(std::size_t channel, std::span<mat4> matrices,
                                      ParallelFor&& parallel_for) {
    if (const Status status = check_drain(channel, matrices.size()); status != Status::ok) return status;
    detail::Channel& opened = storage_.locked(
        [&]() -> detail::Channel& { return detail::open_buffer(storage_, channel, matrices, vec3(T(0))); });
    detail::compute_in_rounds<T, Axes>({&storage_, matrices.data(), &opened}, parallel_for);
    const detail::LockGuard guard(storage_.lock);
    detail::drain_matrices(storage_, opened, matrices.data());
    return Status::ok;
}

}  // namespace sloth
