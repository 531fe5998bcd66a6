// Transform: the local values.

namespace sloth {

template <Scalar T, AxisConvention Axes>
inline void Transform<T, Axes>::set_local_position(const vec3& position) noexcept {
    SLOTH_ASSERT(detail::is_finite(position), "Transform::set_local_position: the position is not finite");
    detail::store(this->local_.position, position);
    this->invalidate();
}

template <Scalar T, AxisConvention Axes>
inline Status Transform<T, Axes>::set_local_rotation(quat rotation) noexcept {
    if (const Status status = detail::normalise(rotation); status != Status::ok) return status;
    detail::store(this->local_.rotation, rotation);
    this->euler_tag_ = detail::EulerTag::none;
    this->invalidate();
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
inline void Transform<T, Axes>::set_local_scale(const vec3& scale) noexcept {
    SLOTH_ASSERT(detail::is_finite(scale), "Transform::set_local_scale: the scale is not finite");
    detail::store(this->local_.scale, scale);
    this->invalidate();
}

template <Scalar T, AxisConvention Axes>
inline Status Transform<T, Axes>::set_local_trs(const Trs<T>& trs) noexcept {
    if (const Status status = set_local_rotation(trs.rotation); status != Status::ok) return status;
    SLOTH_ASSERT(detail::is_finite(trs.position) && detail::is_finite(trs.scale),
                 "Transform::set_local_trs: the position or scale is not finite");
    detail::store(this->local_.position, trs.position);
    detail::store(this->local_.scale, trs.scale);
    if (this->sheared_) this->set_shear({});
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_local_matrix(const mat4& matrix) noexcept {
    if (const Status status = detail::check_affine(matrix); status != Status::ok) return status;
    return fit_local_matrix(matrix, detail::Signs::of(local_scale()), local_rotation());
}

/// `signs` and `present` are the scale signs and the rotation to stay near, where the matrix leaves a choice.
template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::fit_local_matrix(const mat4& matrix, detail::Signs signs,
                                            const quat& present) noexcept {
    const auto basis = detail::decompose<Axes>(mat3(matrix), signs, glm::mat3_cast(present));
    if (!detail::is_finite(matrix) || !detail::is_finite(basis.scale)) return Status::not_finite;
    const Status status = set_local_trs({vec3(matrix[3]), glm::quat_cast(basis.rotation), basis.scale});
    if (status == Status::ok) this->set_shear(detail::Shear<T, Axes>::of(basis.shear));
    return status;
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::local_euler(EulerOrder order) const noexcept -> vec3 {
    return typed_or_extracted_euler(order, false);
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::local_euler_degrees(EulerOrder order) const noexcept -> vec3 {
    return typed_or_extracted_euler(order, true);
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::typed_or_extracted_euler(EulerOrder order, bool degrees) const noexcept -> vec3 {
    const vec3 typed = detail::load(this->local_.euler);
    if (this->euler_tag_ == detail::euler_tag(order, degrees)) return typed;
    if (this->euler_tag_ == detail::euler_tag(order, !degrees))
        return degrees ? glm::degrees(typed) : glm::radians(typed);
    const vec3 extracted = to_euler(local_rotation(), order);
    return degrees ? glm::degrees(extracted) : extracted;
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_local_euler(const vec3& angles, EulerOrder order) noexcept {
    return type_euler(angles, order, false);
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::set_local_euler_degrees(const vec3& angles, EulerOrder order) noexcept {
    return type_euler(angles, order, true);
}

template <Scalar T, AxisConvention Axes>
Status Transform<T, Axes>::type_euler(const vec3& angles, EulerOrder order, bool degrees) noexcept {
    const Status status =
        set_local_rotation(from_euler(degrees ? detail::wrapped_radians(angles) : angles, order));
    if (status != Status::ok) return status;
    detail::store(this->local_.euler, angles);
    this->euler_tag_ = detail::euler_tag(order, degrees);
    return Status::ok;
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::local_shear() const noexcept -> vec3 {
    const mat3 m = this->local_.shear.matrix();
    return {glm::dot(m[0], m[1]), glm::dot(m[0], m[2]), glm::dot(m[1], m[2])};
}

template <Scalar T, AxisConvention Axes>
auto Transform<T, Axes>::local_state() const noexcept -> LocalState {
    LocalState state;
    state.parts_ = this->local_;
    state.euler_tag_ = this->euler_tag_;
    // Angles that no longer count must not make two snapshots differ.
    if (state.euler_tag_ == detail::EulerTag::none) detail::store(state.parts_.euler, vec3(T(0)));
    return state;
}

template <Scalar T, AxisConvention Axes>
void Transform<T, Axes>::set_local_state(const LocalState& state) noexcept {
    this->local_ = state.parts_;
    this->euler_tag_ = state.euler_tag_;
    this->set_shear(state.parts_.shear);
    this->invalidate();
}

}  // namespace sloth
