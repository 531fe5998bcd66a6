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
    this->leave_joint();
    this->leave_tracker();
}

template <Scalar T, AxisConvention Axes>
void Transform<T, Axes>::orphan_children() noexcept {
    // Worked out once for all the children, and only if one needs it: it costs the depth.
    quat rotation = Trs<T>{}.rotation;
    bool known = false;
    for (Transform& child : children()) {
        if (!known && child.frame().signs.has_zero()) {
            rotation = this->rotation_product(this);
            known = true;
        }
        child.keep_world_under(nullptr, rotation);
        child.relink(nullptr);
    }
}

template <Scalar T, AxisConvention Axes>
inline Status Transform<T, Axes>::set_parent(Transform* parent, Keep keep) noexcept {
    if (parent == this->parent_) return Status::ok;
    if (parent == this || (parent && this->is_above(*parent))) return Status::cycle;
    if (keep == Keep::world) {
        const quat above = this->rotation_product(this->frame().signs.has_zero() ? this->parent_ : nullptr);
        if (const Status status = keep_world_under(parent, above); status != Status::ok) return status;
    }
    relink(parent);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
inline void Transform<T, Axes>::relink(Transform* parent) noexcept {
    this->unlink();
    this->leave_joint();
    if (parent) this->link(*parent);
    this->invalidate();
}

/// Sets the locals that keep the world matrix once the node is under `parent`. Axes of no length leave the
/// rotation open. The product of the local rotations is then kept, for which the caller passes that of the
/// present parent.
template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::keep_world_under(const Transform* parent,
                                            const quat& old_parent_rotation) noexcept {
    const detail::Frame<T> world = this->frame();
    const InverseFrame space(parent ? parent->frame() : detail::Frame<T>{});
    if (space.status != Status::ok) return space.status;
    quat wanted = local_rotation();
    if (world.signs.has_zero())
        wanted = glm::conjugate(this->rotation_product(parent)) * old_parent_rotation *
                 this->joint_rotation() * wanted;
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
