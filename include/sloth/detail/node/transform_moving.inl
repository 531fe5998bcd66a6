// Transform: world setters and relative moves.

namespace sloth {

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_world_position(const vec3& position) noexcept {
    return move_and_turn(&position, nullptr);
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_world_rotation(const quat& rotation) noexcept {
    return move_and_turn(nullptr, &rotation);
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_world_pose(const vec3& position, const quat& rotation) noexcept {
    return move_and_turn(&position, &rotation);
}

/// Sets the world values that are not null, all or none.
template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::move_and_turn(const vec3* position, const quat* rotation) noexcept {
    Trs<T> local;
    if (position) local.position = *position;
    if (rotation) local.rotation = *rotation;
    if (const Status status = detail::normalise(local.rotation); status != Status::ok) return status;

    if (this->parent_) {
        const InverseFrame space = inverse_parent_frame();
        if (space.status != Status::ok) return space.status;
        if (position) local.position = space.point(*position);
        if (rotation) local.rotation = local_rotation_for(space, local.rotation, this->local_.is_singular());
    }
    if (!detail::is_finite(local.position)) return Status::not_finite;

    const Status status = rotation ? set_local_rotation(local.rotation) : Status::ok;
    if (position && status == Status::ok) set_local_position(local.position);
    return status;
}

/// A `collapsed` node has no axes to read a rotation from, so its world rotation is the product of the
/// locals.
template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::local_rotation_for(const InverseFrame& space, const quat& world,
                                            bool collapsed) const noexcept -> quat {
    if (collapsed)
        return glm::conjugate(this->rotation_product(this->parent_) * this->joint_rotation()) * world;
    return space.rotation(glm::mat3_cast(world));
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_world_scale(const vec3& scale) noexcept {
    vec3 local = scale;
    if (this->parent_) {
        const detail::Frame<T> above = this->parent_frame();
        if (const Status status = InverseFrame(above).status; status != Status::ok) return status;
        local /= detail::Basis<T, Axes>(mat3(above.matrix) * this->local_.axes(), above.signs).scale;
    }
    if (!detail::is_finite(local)) return Status::not_finite;
    set_local_scale(local);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_world_euler(const vec3& angles, EulerOrder order) noexcept {
    return set_world_rotation(from_euler(angles, order));
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_world_euler_degrees(const vec3& angles, EulerOrder order) noexcept {
    return set_world_euler(detail::wrapped_radians(angles), order);
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_world_matrix(const mat4& matrix) noexcept {
    if (const Status status = detail::check_affine(matrix); status != Status::ok) return status;
    const InverseFrame space = inverse_parent_frame();
    return space.status == Status::ok ? set_local_matrix(space.matrix(matrix)) : space.status;
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::translate(const vec3& offset, Space space) noexcept {
    vec3 step = space == Space::local ? local_rotation() * offset : offset;
    if (space == Space::world && this->parent_) {
        const InverseFrame inverse = inverse_parent_frame();
        if (inverse.status != Status::ok) return inverse.status;
        step = inverse.linear * offset;
    }
    const vec3 position = local_position() + step;
    if (!detail::is_finite(position)) return Status::not_finite;
    set_local_position(position);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::rotate(quat rotation, Space space) noexcept {
    if (const Status status = detail::normalise(rotation); status != Status::ok) return status;
    if (space == Space::world) return set_world_rotation(rotation * world_rotation());
    return set_local_rotation(space == Space::local ? local_rotation() * rotation
                                                    : rotation * local_rotation());
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::rotate_euler(const vec3& angles, Space space, EulerOrder order) noexcept {
    return rotate(from_euler(angles, order), space);
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::rotate_around(const vec3& world_point, quat rotation) noexcept {
    if (const Status status = detail::normalise(rotation); status != Status::ok) return status;
    return set_world_pose(world_point + rotation * (world_position() - world_point),
                          rotation * world_rotation());
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::look_at(const vec3& world_target, const vec3& world_up) noexcept {
    const InverseFrame space = inverse_parent_frame();
    if (space.status != Status::ok) return space.status;
    const vec3 sight = world_target - world_position();
    if (!detail::is_finite(sight) || !detail::is_finite(world_up)) return Status::not_finite;
    if (detail::is_zero(sight)) return Status::degenerate;

    // The axes as drawn are to be aimed, and a negative scale draws one against the rotation.
    const detail::Signs signs = this->frame().signs;
    const auto sign = [&](Axis axis) { return T(signs[detail::index_of(axis)]); };
    const mat3 world = detail::aim<Axes>(detail::unit(sight) * sign(Axes::forward), world_up * sign(Axes::up),
                                         right() * sign(Axes::right));
    const bool collapsed = detail::is_zero(transform_vector(detail::axis_vector<T>(Axes::forward)));
    return set_local_rotation(local_rotation_for(space, glm::quat_cast(world), collapsed));
}

}  // namespace sloth
