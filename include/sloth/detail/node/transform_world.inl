// Transform: reading the world matrix, and what follows from it.

namespace sloth {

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
auto Transform<T, Axes>::world_rotation() const noexcept -> quat {
    const detail::Frame<T> world = this->frame();
    if (!this->parent_) return local_rotation();
    if (!world.signs.has_zero()) {
        const detail::Basis<T, Axes> basis(mat3(world.matrix), world.signs);
        if (!basis.is_singular()) return glm::normalize(glm::quat_cast(basis.rotation));
    }
    return this->rotation_product(this);
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::world_scale() const noexcept -> vec3 {
    const detail::Frame<T> world = this->frame();
    if (!this->parent_) return local_scale();
    return detail::Basis<T, Axes>(mat3(world.matrix), world.signs).scale;
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::world_euler(EulerOrder order) const noexcept -> vec3 {
    return to_euler(world_rotation(), order);
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::world_euler_degrees(EulerOrder order) const noexcept -> vec3 {
    return glm::degrees(world_euler(order));
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::drawn_axis(Axis axis) const noexcept -> vec3 {
    const detail::Frame<T> world = this->frame();
    const int index = detail::index_of(axis);
    const vec3 column(world.matrix[index]);
    if (detail::is_zero(column))
        return world_rotation() * detail::axis_vector<T>(axis) * T(world.signs[index]);
    return detail::unit(column) * T(detail::sign_of(axis));
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::view_matrix() const noexcept -> mat4 {
    const mat3 rotation = detail::aim<Axes>(forward(), up(), right());
    const vec3 x = rotation * detail::axis_vector<T>(Axes::right),
               y = rotation * detail::axis_vector<T>(Axes::up);
    // Right cross up is backward in right-handed axes and forward in left-handed ones, as each view space
    // wants.
    const mat3 to_view = glm::transpose(mat3(x, y, glm::cross(x, y)));
    return detail::make_affine(to_view, -(to_view * world_position()));
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::normal_matrix() const noexcept -> mat3 {
    if (const InverseFrame inverse = inverse_frame(); inverse.status == Status::ok)
        return glm::transpose(inverse.linear);
    const mat3 m(world_matrix());
    return {detail::completing(m, 0), detail::completing(m, 1), detail::completing(m, 2)};
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::inverse_transform_direction(const vec3& direction) const noexcept -> vec3 {
    return is_invertible() ? glm::conjugate(world_rotation()) * direction : vec3(T(0));
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::matrix_relative_to(const Transform& other) const noexcept -> mat4 {
    return other.inverse_frame().matrix(world_matrix());
}

template <Scalar T, AxisConvention Axes>
glm::mat4 Transform<T, Axes>::camera_relative_matrix(const vec3& origin) const noexcept {
    return glm::mat4(detail::make_affine(mat3(world_matrix()), world_position() - origin));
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
