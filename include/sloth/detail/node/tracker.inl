// The members of ChangeTracker.

namespace sloth {

template <TransformNode Node>
auto ChangeTracker<Node>::operator=(ChangeTracker&& other) noexcept -> ChangeTracker& {
    if (this == &other) return *this;
    point_nodes_at(nullptr);
    channels_ = std::exchange(other.channels_, {});
    nodes_ = std::exchange(other.nodes_, {});
    free_slots_ = std::exchange(other.free_slots_, {});
    flags_ = std::exchange(other.flags_, {});
    unresolved_ = std::exchange(other.unresolved_, {});
    capacity_ = std::exchange(other.capacity_, 0);
    publish_arrays();
    point_nodes_at(this);
    return *this;
}

template <TransformNode Node>
std::uint32_t ChangeTracker<Node>::track(Node& node) {
    Core& core = detail::Access::core(node);
    if (core.inbox_) return slot_of(node);
    if (free_slots_.empty()) add_slot();
    core.inbox_ = this;
    core.slot_ = free_slots_.back();
    free_slots_.pop_back();
    nodes_[core.slot_] = &core;
    this->post(core.slot_);
    return core.slot_;
}

template <TransformNode Node>
template <std::invocable<std::uint32_t, Node&> Changed, std::invocable<std::uint32_t> Released>
Status ChangeTracker<Node>::drain(std::size_t channel, Changed&& changed, Released&& released) {
    if (channel >= channels_.size()) return Status::bad_index;
    collect();
    const auto visit = [&](std::uint32_t slot) {
        Core& core = *nodes_[slot];
        // Marking stops at a dirty node, so one left dirty would not report its next write.
        core.resolve();
        changed(slot, detail::Access::node(core));
    };
    channels_.drain<32>(
        channel, [&](std::span<const std::uint32_t> batch) { prefetch(batch); }, visit, released);
    return Status::ok;
}

template <TransformNode Node>
void ChangeTracker<Node>::resolve() noexcept {
    collect();
    unresolved_.for_each_batch<32>([&](std::span<const std::uint32_t> batch) {
        prefetch(batch);
        for (const std::uint32_t slot : batch) {
            nodes_[slot]->resolve();
            unresolved_.erase(slot);
        }
    });
}

template <TransformNode Node>
void ChangeTracker<Node>::release_slot(Inbox& inbox, std::uint32_t slot) noexcept {
    auto& self = static_cast<ChangeTracker&>(inbox);
    std::exchange(self.nodes_[slot], nullptr)->inbox_ = nullptr;
    self.free_slots_.push_back(slot);  // Within the reserved capacity.
    self.flags[0][slot] = 0;
    self.unresolved_.erase(slot);
    self.channels_.release(slot);
}

template <TransformNode Node>
void ChangeTracker<Node>::collect() noexcept {
    flags_.collect([&](std::size_t word, std::uint64_t bits) {
        channels_.insert_word(word, bits);
        unresolved_.insert_word(word, bits);
    });
}

template <TransformNode Node>
SLOTH_DETAIL_INLINE void ChangeTracker<Node>::prefetch(std::span<const std::uint32_t> batch) const noexcept {
    for (const std::uint32_t slot : batch) nodes_[slot]->prefetch();
}

template <TransformNode Node>
void ChangeTracker<Node>::add_slot() {
    if (nodes_.size() == capacity_) {
        // The arrays that nodes point into are replaced only once nothing more can throw.
        const std::size_t capacity = capacity_ == 0 ? 64 : 2 * capacity_;
        detail::SlotFlags<3> grown = flags_;
        grown.grow(capacity);
        channels_.grow(capacity);
        unresolved_.grow(capacity);
        free_slots_.reserve(capacity);
        nodes_.reserve(capacity);
        flags_ = std::move(grown);
        capacity_ = capacity;
    }
    free_slots_.push_back(slot_count());
    nodes_.push_back(nullptr);
    publish_arrays();
}

template <TransformNode Node>
void ChangeTracker<Node>::publish_arrays() noexcept {
    this->nodes = nodes_.data();
    static_cast<detail::Inbox<3>&>(*this) = flags_.inbox();
}

template <TransformNode Node>
void ChangeTracker<Node>::point_nodes_at(Inbox* inbox) noexcept {
    for (Core* core : nodes_)
        if (core) core->inbox_ = inbox;
}

}  // namespace sloth
