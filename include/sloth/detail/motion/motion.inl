// Defines the members of `Motion` and `MotionHistory`.

namespace sloth {

template <Scalar T, AxisConvention Axes>
glm::mat<4, 4, T> Motion<T, Axes>::interpolate(T alpha) const noexcept {
    SLOTH_ASSERT(detail::is_finite(alpha), "Motion::interpolate: alpha is not finite");
    if (!detail::is_finite(alpha) || alpha == 1 || detail::same(previous, current)) return current;
    if (alpha == 0) return previous;

    // A matrix does not say which of its axes is mirrored, so choose the scale signs that need the least
    // rotation between the two ends.
    using detail::Signs;
    const detail::Mat3<T> from(previous), to(current);
    const auto guess = detail::decompose<Axes>(to, {}, detail::Mat3<T>(T(1)));
    const auto start = detail::decompose<Axes>(from, Signs::of(guess.scale), guess.rotation);
    const auto end = detail::decompose<Axes>(to, Signs::of(start.scale), start.rotation);
    return detail::between_in_world<Axes, T>({previous, Signs::of(start.scale)},
                                             {current, Signs::of(end.scale)}, alpha)
        .matrix;
}

template <Followable Node>
MotionHistory<Node>::MotionHistory(const MotionHistory& other) {
    *this = other;
}

template <Followable Node>
MotionHistory<Node>::MotionHistory(MotionHistory&& other) noexcept
    : step_(std::exchange(other.step_, {})),
      recorder_(std::exchange(other.recorder_, {})),
      interpolator_(std::exchange(other.interpolator_, {})),
      frames_(other.frames_),  // NOLINT(performance-move-constructor-init): both keep their frames.
      channels_(std::move(other.channels_)),
      drawn_channels_(std::move(other.drawn_channels_)),
      slot_count_(other.slot_count_) {}

template <Followable Node>
auto MotionHistory<Node>::operator=(const MotionHistory& other) -> MotionHistory& {
    if (this == &other) return *this;
    detail::Shared<Frames> frames;
    if (!frames_ && other.frames_)
        frames = detail::Shared<Frames>::make(other.frames_->trimmed(other.step_.used_size().tracked));
    step_.make_room_for(other.step_);
    interpolator_.grow(step_.mover_capacity());
    recorder_.assign(other.recorder_);
    step_.assign(other.step_);
    finish_assignment(std::move(frames));
    return *this;
}

template <Followable Node>
auto MotionHistory<Node>::operator=(MotionHistory&& other) noexcept -> MotionHistory& {
    if (this == &other) return *this;
    step_ = std::exchange(other.step_, {});
    recorder_.take(other.recorder_);
    interpolator_ = std::exchange(other.interpolator_, {});
    other.announce_all();
    finish_assignment(other.frames_);
    return *this;
}

template <Followable Node>
void MotionHistory<Node>::shrink_to_fit() {
    decltype(step_) step;
    decltype(interpolator_) interpolator;
    step.make_room_for(step_);
    interpolator.grow(step.mover_capacity());
    if (frames_) frames_ = detail::Shared<Frames>::make(frames_->trimmed(step_.used_size().tracked));

    step.assign(step_);
    step.take_tracks(step_);
    step_ = std::move(step);
    interpolator_ = std::move(interpolator);
    recorder_.free_scratch();
}

template <Followable Node>
void MotionHistory<Node>::finish_assignment(detail::Shared<Frames> frames) noexcept {
    // Count only up to the last slot that has a node. The other history's free slots may lie past the end of
    // the buffers that were sized for this history's source.
    slot_count_ = (std::max)(slot_count_, static_cast<std::uint32_t>(step_.used_size().tracked));
    if (!frames_) frames_ = std::move(frames);
    announce_all();
}

template <Followable Node>
auto MotionHistory<Node>::own_frames() -> Frames& {
    using Shared = detail::Shared<Frames>;
    const std::size_t size = step_.size().tracked;
    if (!frames_) {
        frames_ = Shared::make();
    } else if (frames_->capacity() > 4 * size + 4096) {
        // A much smaller history has been assigned to this one, so free the matrices of the old slots.
        frames_ = Shared::make(frames_->trimmed(size));
    } else if (!frames_.is_only_owner()) {
        frames_ = Shared::make(*frames_);
    }
    return *frames_;
}

template <Followable Node>
void MotionHistory<Node>::announce_all() noexcept {
    interpolator_.invalidate();
    channels_.mark_all();
    drawn_channels_.mark_all();
}

template <Followable Node>
void MotionHistory<Node>::announce_changes() noexcept {
    interpolator_.invalidate();
    channels_.post(step_.changed);
}

template <Followable Node>
Status MotionHistory<Node>::capture(source_type& source) {
    // Allocate everything first, so that a failure leaves the history unchanged.
    detail::Channel& channel = recorder_.prepare(source, step_);
    interpolator_.grow(step_.mover_capacity());
    channels_.grow(step_.size().tracked);

    recorder_.commit(Source{source}, step_, channel);
    slot_count_ = source.slot_count();
    announce_changes();
    return Status::ok;
}

template <Followable Node>
void MotionHistory<Node>::teleport(const source_type& source, node_reference node) noexcept {
    const auto top = Source{source}.view(node);
    for (auto each = top; each; each = detail::next_within(each, top))
        if (const detail::Entry entry = recorder_.entry_of({source}, step_, each); entry != detail::no_entry)
            detail::StepWriter(step_).teleport(entry);
    // Mark the subtree dirty, so that the next capture visits every node in it. A node that the capture
    // missed would keep its teleport flag, and its next real move would show no motion.
    if (top) top.outdate();
}

template <Followable Node>
Status MotionHistory<Node>::snap(const source_type& source, const_node_reference node) {
    const auto view = Source{source}.view(node);
    if (!view) return Status::stale_id;
    if (!recorder_.is_linked_as_captured({source}, step_, view)) return Status::ok;
    const detail::Entry entry = recorder_.entry_of({source}, step_, view);
    const auto factor = detail::factor_of(view);
    const detail::StepWriter writer(step_);
    if (writer.is_snapped(entry, factor)) return Status::ok;
    writer.make_room_for_snap(entry, factor);
    interpolator_.grow(step_.mover_capacity());
    channels_.grow(step_.size().tracked);

    writer.snap(entry, factor);
    announce_changes();
    return Status::ok;
}

template <Followable Node>
auto MotionHistory<Node>::motion(std::uint32_t slot) const noexcept -> motion_type {
    return step_.serial(slot) != 0 ? motion_type{step_.start_matrix(slot), step_.end_matrix(slot)}
                                   : motion_type{};
}

template <Followable Node>
template <detail::MotionCallback<Node> Changed>
Status MotionHistory<Node>::drain(std::size_t channel, Changed&& changed) {
    if (channel >= detail::Channels::limit) return Status::bad_index;
    const auto visit = [&](std::uint32_t slot) {
        if (step_.serial(slot) == 0) return;
        motion_type copy = motion(slot);  // A copy, since the callback may call `capture`.
        changed(slot, std::as_const(copy));
    };
    channels_.pending(channel, step_.size().tracked).drain(visit, step_.end_prefetcher());
    return Status::ok;
}

template <Followable Node>
Status MotionHistory<Node>::mark_all(std::size_t channel) noexcept {
    if (channel >= detail::Channels::limit) return Status::bad_index;
    channels_.mark_all(channel);
    drawn_channels_.mark_all(channel);
    return Status::ok;
}

template <Followable Node>
auto MotionHistory<Node>::checked_alpha(value_type alpha) noexcept -> value_type {
    SLOTH_ASSERT(detail::is_finite(alpha), "MotionHistory::interpolate: alpha is not finite");
    return detail::is_finite(alpha) ? alpha : 1;
}

template <Followable Node>
auto MotionHistory<Node>::interpolate(const source_type& source, const_node_reference node,
                                      value_type alpha) const noexcept -> mat4 {
    alpha = checked_alpha(alpha);
    const Source adapter{source};
    const auto view = adapter.view(node);
    // Find the nearest tracked node, which is usually the node itself.
    auto tracked = view;
    std::size_t levels = 0;
    for (; tracked && adapter.slot_of(tracked) == no_slot; tracked = tracked.parent()) ++levels;

    const detail::Entry entry = recorder_.entry_of(adapter, step_, tracked);
    if (entry == detail::no_entry) return view.frame().matrix;
    const auto drawn = interpolator_.frame(step_, entry, alpha);
    return levels == 0 ? drawn.matrix : detail::place_below(drawn, view, levels, alpha).matrix;
}

template <Followable Node>
template <std::invocable<std::uint32_t, const glm::mat<4, 4, typename Node::value_type>&> Visit>
void MotionHistory<Node>::interpolate_moving(value_type alpha, Visit&& visit) const {
    static_assert(
        !detail::RoundsToFloat<Visit, value_type>,
        "MotionHistory::interpolate_moving: this callback would round a double matrix to float. Take a "
        "glm::dmat4, and convert it with camera_relative.");
    interpolator_.for_each_animated(step_, checked_alpha(alpha), visit);
}

template <Followable Node>
Status MotionHistory<Node>::begin_frame(value_type alpha) {
    SLOTH_ASSERT(detail::is_finite(alpha), "MotionHistory::begin_frame: alpha is not finite");
    if (!detail::is_finite(alpha)) return Status::not_finite;
    Frames& frames = own_frames();
    const std::size_t size = (std::max)(frames.capacity(), step_.size().tracked);
    drawn_channels_.grow((std::max)({size, frames.count(), std::size_t{slot_count_}}));
    frames.prepare(step_, channels_.pending(detail::HistoryChannels::of_frames, size), slot_count_);
    frames.advance(step_, alpha, slot_count_);
    drawn_channels_.post(frames.changed);
    return Status::ok;
}

template <Followable Node>
template <detail::MotionCallback<Node> Changed>
Status MotionHistory<Node>::drain_drawn(std::size_t channel, Changed&& changed) {
    if (channel >= detail::Channels::limit) return Status::bad_index;
    if (!frames_) return Status::ok;
    // Frames that were taken from another history may have more slots than this history's source.
    const auto count = [&] { return (std::min)(frames_->count(), std::size_t{slot_count_}); };
    const auto visit = [&](std::uint32_t slot) {
        if (slot >= count()) return;
        motion_type copy = (*frames_)[slot];  // A copy, since the callback may call `begin_frame`.
        changed(slot, std::as_const(copy));
    };
    drawn_channels_.pending(channel, count()).drain(visit, frames_->prefetcher());
    return Status::ok;
}

}  // namespace sloth
