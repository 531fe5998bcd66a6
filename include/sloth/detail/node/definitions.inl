// The members of Transform that are more than a call to the shared maths.

namespace sloth {

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::operator=(Transform&& other) noexcept -> Transform& {
    if (this == &other) return *this;
    leave_tree_and_tracker();
    this->take(other);
    ++this->revision_;
    return *this;
}

template <Scalar T, AxisConvention Axes>
inline void Transform<T, Axes>::leave_tree_and_tracker() noexcept {
    if (this->first_child_) detail::orphan_children(as_view());
    this->unlink();
    this->leave_bridge();
    this->leave_tracker();
}

template <Scalar T, AxisConvention Axes>
inline void Transform<T, Axes>::set_local_position(const vec3& position) noexcept {
    SLOTH_ASSERT(detail::is_finite(position), "Transform::set_local_position: the position is not finite");
    as_view().set_position(position);
}

template <Scalar T, AxisConvention Axes>
inline void Transform<T, Axes>::set_local_scale(const vec3& scale) noexcept {
    SLOTH_ASSERT(detail::is_finite(scale), "Transform::set_local_scale: the scale is not finite");
    as_view().set_scale(scale);
}

template <Scalar T, AxisConvention Axes>
inline Status Transform<T, Axes>::set_local_trs(const Trs<T>& trs) noexcept {
    return detail::with_unit(trs.rotation, [&](const quat& rotation) {
        SLOTH_ASSERT(detail::is_finite(trs.position) && detail::is_finite(trs.scale),
                     "Transform::set_local_trs: the position or scale is not finite");
        detail::store(this->packed_trs_.position, trs.position);
        detail::store(this->packed_trs_.scale, trs.scale);
        detail::store(this->packed_trs_.rotation, rotation);
        this->local_flags_.clear_rare_parts();
        this->invalidate();
    });
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::local_state() const noexcept -> LocalState {
    LocalState state;
    state.local_ = as_view().local();
    return state;
}

template <Scalar T, AxisConvention Axes>
inline auto Transform<T, Axes>::world_matrix() const noexcept -> mat4 {
    this->resolve();
    return this->cached_matrix();
}

template <Scalar T, AxisConvention Axes>
inline auto Transform<T, Axes>::world_position() const noexcept -> vec3 {
    this->resolve();
    return {this->world_[12], this->world_[13], this->world_[14]};
}

template <Scalar T, AxisConvention Axes>
template <class Storage>
auto Transform<T, Axes>::clone_into_storage(Storage& copy_of) const -> Transform& {
    const auto clone = [&](OwnView original, OwnView parent) {
        Transform& copy = copy_of(original.template as<const Transform&>());
        SLOTH_ASSERT(!copy.parent_ && !copy.first_child_,
                     "Transform::clone_subtree: a copy must be a node with no parent and no children");
        copy.as_view().set_local(original.local());
        if (parent) copy.as_view().relink(parent);
        return copy.as_view();
    };
    return *detail::clone_tree(as_view(), clone).node();
}

template <Scalar T, AxisConvention Axes>
inline void Transform<T, Axes>::resolve_subtree() const noexcept {
    this->resolve();
    if (this->first_child_) this->resolve_descendants();
}

template <Scalar T, AxisConvention Axes>
inline std::uint64_t Transform<T, Axes>::revision() const noexcept {
    this->resolve();
    return this->revision_;
}

}  // namespace sloth
