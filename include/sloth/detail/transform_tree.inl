// Transform: lifetime and the shape of the tree.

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
    if (this->first_child_) orphan_children();
    this->unlink();
    this->leave_tracker();
}

template <Scalar T, AxisConvention Axes>
void Transform<T, Axes>::orphan_children() noexcept {
    for (Transform& child : children())
        if (child.set_parent(nullptr, Keep::world) != Status::ok) child.set_parent(nullptr, Keep::local);
}

template <Scalar T, AxisConvention Axes>
inline Status Transform<T, Axes>::set_parent(Transform* parent, Keep keep) noexcept {
    if (parent == this->parent_) return Status::ok;
    if (parent == this || (parent && this->is_above(*parent))) return Status::cycle;
    if (keep == Keep::world) {
        const Status status = keep_world_under(parent, this->frame(), world_rotation());
        if (status != Status::ok) return status;
    }
    this->unlink();
    if (parent) this->link(*parent);
    this->invalidate();
    return Status::ok;
}

/// Sets the locals that give `world` and the world `rotation` once the node is under `parent`.
template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::keep_world_under(const Transform* parent, const detail::Frame<T>& world,
                                            const quat& rotation) noexcept {
    const InverseFrame space(this->frame_under(parent));
    if (space.status != Status::ok) return space.status;
    // Only axes of no length leave the rotation open, and such a node's world rotation is the product of the
    // locals.
    const quat wanted =
        world.signs.has_zero() ? glm::conjugate(this->rotation_under(parent)) * rotation : local_rotation();
    return fit_local_matrix(space.matrix(world.matrix), world.signs * space.signs, wanted);
}

template <Scalar T, AxisConvention Axes>
template <class Self>
Self& Transform<T, Axes>::root_of(Self& node) noexcept {
    Self* top = &node;
    while (top->parent()) top = top->parent();
    return *top;
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::place_before(Transform* sibling) noexcept {
    auto* const owner = this->parent_;
    if (sibling == this) return Status::ok;
    if (sibling && (!owner || sibling->parent_ != owner)) return Status::not_sibling;
    this->unlink();
    if (owner) this->link(*owner, sibling);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
std::size_t Transform<T, Axes>::sibling_index() const noexcept {
    std::size_t index = 0;
    if (this->parent_)
        for (const auto* node = this->parent_->first_child_; node != this; node = node->next_) ++index;
    return index;
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_sibling_index(std::size_t index) noexcept {
    if (this->parent_) {
        for (Transform& sibling : parent()->children())
            if (&sibling != this && index-- == 0) return place_before(&sibling);
    }
    return index == 0 ? place_before(nullptr) : Status::bad_index;
}

}  // namespace sloth
