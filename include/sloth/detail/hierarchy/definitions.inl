// The members of Hierarchy.

namespace sloth {

template <Scalar T, AxisConvention Axes>
NodeId Hierarchy<T, Axes>::create(NodeId parent) {
    if ((parent && !contains(parent)) || !detail::make_room<T, Axes>(data_, 1)) return {};
    return detail::create_node<T, Axes>(data_, view(parent), {}).id();
}

template <Scalar T, AxisConvention Axes>
inline Status Hierarchy<T, Axes>::destroy(NodeId id) {
    const View node = view(id);
    if (!node) return refusal::stale_id;
    if (node.first_child()) detail::orphan_children(node);
    detail::destroy_leaf(node);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
Status Hierarchy<T, Axes>::destroy_subtree(NodeId id) noexcept {
    if (!contains(id)) return refusal::stale_id;
    detail::destroy_tree(view(id));
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
template <std::invocable<NodeId, NodeId> Copied>
NodeId Hierarchy<T, Axes>::clone_subtree(NodeId id, Copied&& copied) {
    const View top = view(id);
    std::size_t count = 0;
    for (View node = top; node; node = detail::next_within(node, top)) ++count;
    if (!top || !detail::make_room<T, Axes>(data_, count)) return {};
    const auto clone = [&](View original, View parent) {
        const View copy = detail::create_node<T, Axes>(data_, parent, original.local());
        copied(original.id(), copy.id());
        return copy;
    };
    return detail::clone_tree(top, clone).id();
}

template <Scalar T, AxisConvention Axes>
auto Hierarchy<T, Axes>::world_matrices() const noexcept -> std::span<const mat4> {
    resolve();
    return slot_count() == 0 ? std::span<const mat4>()
                             : std::span<const mat4>(&data_.worlds[1], slot_count());
}

template <Scalar T, AxisConvention Axes>
template <std::invocable<std::uint32_t, const glm::mat<4, 4, T>&> Changed,
          std::invocable<std::uint32_t> Released>
Status Hierarchy<T, Axes>::drain(std::size_t channel, Changed&& changed, Released&& released) {
    if (channel >= channel_count()) return Status::bad_index;
    detail::Arrays<T, Axes>& in = data_;
    detail::publish(in);
    std::vector<detail::LineVector<mat4>> outgrown;
    const detail::OnExit unpin([&, outer = in.outgrown] {
        in.outgrown = outer;
        // Preparing this drain's batches has cleared what told an outer drain that its own is stale.
        if (outer) in.unsettled |= 1;
    });
    if (!in.outgrown) in.outgrown = &outgrown;
    const auto prepare = [&in](std::span<const std::uint32_t> batch) { detail::compute_batch(in, batch); };
    const auto visit = [&in, &changed](std::uint32_t index) {
        // An earlier callback may have written.
        if (in.unsettled != 0) [[unlikely]]
            detail::resolve_changed(in, index);
        changed(index - 1, std::as_const(in.worlds[index]));
    };
    in.channels.template drain<detail::batch_size>(channel, prepare, visit,
                                                   [&](std::uint32_t index) { released(index - 1); });
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
Status Hierarchy<T, Axes>::drain_into(std::size_t channel, std::span<mat4> matrices) noexcept {
    if (const Status status = check_drain(channel, matrices); status != Status::ok) return status;
    detail::Arrays<T, Axes>& in = data_;
    detail::publish(in);
    const auto store = [&](std::span<const std::uint32_t> batch) {
        detail::compute_batch(in, batch, matrices.data());
    };
    const auto ignore = [](std::uint32_t) {};
    in.channels.template drain<detail::batch_size>(channel, store, ignore, ignore);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
template <std::invocable<std::size_t, detail::GroupJob<T, Axes>> ParallelFor>
Status Hierarchy<T, Axes>::drain_into(std::size_t channel, std::span<mat4> matrices,
                                      ParallelFor&& parallel_for) {
    if (const Status status = check_drain(channel, matrices); status != Status::ok) return status;
    const auto stored = [&](std::size_t word, std::uint64_t bits) {
        data_.channels.deliver_word(channel, word, bits);
    };
    detail::compute_in_rounds<T, Axes>(data_, parallel_for, matrices.data(), stored);
    return drain_into(channel, matrices);
}

}  // namespace sloth
