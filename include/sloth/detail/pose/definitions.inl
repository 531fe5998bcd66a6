// The members of Pose.

#include <algorithm>
#include <cmath>

#include "../maths/world_edits.hpp"
#include "joint_view.hpp"

namespace sloth {

template <Scalar T>
Pose<T>::Pose(const Pose& other)
    : joints_(this, other.joints_),
      captures_(other.captures_ ? std::make_unique<detail::Captures<T>>(*other.captures_) : nullptr) {}

template <Scalar T>
Pose<T>& Pose<T>::operator=(Pose&& other) noexcept {
    if (this == &other) return *this;
    joints_.take(other.joints_);
    captures_ = std::move(other.captures_);
    return *this;
}

template <Scalar T>
inline Trs<T> Pose<T>::local(std::size_t joint) const noexcept {
    SLOTH_ASSERT(joint < size(), "Pose::local: no such joint");
    return joints_.locals()[joint];
}

template <Scalar T>
Status Pose<T>::set_locals(std::span<const Trs<T>> values) noexcept {
    if (values.size() != size()) return Status::size_mismatch;
    if (values.empty()) return Status::ok;
    const Status status = joints_.set_all(values.data());
    SLOTH_ASSERT(
        status != Status::ok || std::all_of(values.begin(), values.end(), detail::has_finite_parts<T>),
        "Pose::set_locals: a position or scale is not finite");
    return status;
}

template <Scalar T>
inline Status Pose<T>::set_local(std::size_t joint, const Trs<T>& trs) noexcept {
    if (joint >= size()) return Status::bad_index;
    quat rotation = trs.rotation;
    if (const Status status = detail::normalise(rotation); status != Status::ok) return status;
    SLOTH_ASSERT(detail::has_finite_parts(trs), "Pose::set_local: the position or scale is not finite");
    joints_.set(joint, trs.position, rotation, trs.scale);
    return Status::ok;
}

template <Scalar T>
inline Status Pose<T>::set_local_position(std::size_t joint, const vec3& position) noexcept {
    if (joint >= size()) return Status::bad_index;
    if (!detail::is_finite(position)) return Status::not_finite;
    joints_.set_position(joint, position);
    return Status::ok;
}

template <Scalar T>
inline Status Pose<T>::set_local_rotation(std::size_t joint, quat rotation) noexcept {
    if (joint >= size()) return Status::bad_index;
    return detail::set_local_rotation(detail::PoseAccess::view(*this, joint), rotation);
}

template <Scalar T>
inline Status Pose<T>::set_local_scale(std::size_t joint, const vec3& scale) noexcept {
    if (joint >= size()) return Status::bad_index;
    if (!detail::is_finite(scale)) return Status::not_finite;
    joints_.set_scale(joint, scale);
    return Status::ok;
}

template <Scalar T>
inline auto Pose<T>::model_position(std::size_t joint) const noexcept -> vec3 {
    SLOTH_ASSERT(joint < size(), "Pose::model_position: no such joint");
    return vec3(joints_.model(joint)[3]);
}

template <Scalar T>
template <AxisConvention Axes>
auto Pose<T>::model_rotation(std::size_t joint) const noexcept -> quat {
    SLOTH_ASSERT(joint < size(), "Pose::model_rotation: no such joint");
    return detail::world_rotation(detail::PoseAccess::view<Axes>(*this, joint));
}

template <Scalar T>
auto Pose<T>::model_scale(std::size_t joint) const noexcept -> vec3 {
    SLOTH_ASSERT(joint < size(), "Pose::model_scale: no such joint");
    return detail::world_scale(detail::PoseAccess::view(*this, joint));
}

template <Scalar T>
Status Pose<T>::set_model_position(std::size_t joint, const vec3& position) noexcept {
    if (joint >= size()) return Status::bad_index;
    return detail::move_and_turn(detail::PoseAccess::view(*this, joint), &position, nullptr);
}

template <Scalar T>
template <AxisConvention Axes>
Status Pose<T>::set_model_rotation(std::size_t joint, const quat& rotation) noexcept {
    if (joint >= size()) return Status::bad_index;
    return detail::move_and_turn(detail::PoseAccess::view<Axes>(*this, joint), nullptr, &rotation);
}

template <Scalar T>
template <AxisConvention Axes>
Status Pose<T>::set_model_pose(std::size_t joint, const vec3& position, const quat& rotation) noexcept {
    if (joint >= size()) return Status::bad_index;
    return detail::move_and_turn(detail::PoseAccess::view<Axes>(*this, joint), &position, &rotation);
}

template <Scalar T>
Status Pose<T>::set_model_scale(std::size_t joint, const vec3& scale) noexcept {
    if (joint >= size()) return Status::bad_index;
    return detail::set_world_scale(detail::PoseAccess::view(*this, joint), scale);
}

template <Scalar T>
inline auto Pose<T>::model_matrix(std::size_t joint) const noexcept -> mat4 {
    SLOTH_ASSERT(joint < size(), "Pose::model_matrix: no such joint");
    if (joints_.waits_for_batch(joint)) joints_.compute_all();
    return joints_.cached_models()[joint];
}

template <Scalar T>
inline auto Pose<T>::model_matrices() const noexcept -> std::span<const mat4> {
    if (is_dirty()) joints_.compute_all();
    return {joints_.cached_models(), size()};
}

template <Scalar T>
inline std::uint64_t Pose<T>::revision() const noexcept {
    if (is_dirty()) joints_.compute_all();
    return joints_.revision();
}

template <Scalar T>
template <class Matrix>
Status Pose<T>::write(std::span<Matrix> palette) const noexcept {
    if (palette.size() != size()) return Status::size_mismatch;
    if (!palette.empty()) joints_.data().write_palette(model_matrices().data(), 0, palette);
    return Status::ok;
}

template <Scalar T>
void Pose<T>::capture() {
    if (captures_) {
        captures_->add(locals(), joints_.may_have_signs());
    } else if (size() != 0) {
        captures_ = std::make_unique<detail::Captures<T>>(locals(), joints_.may_have_signs());
    }
}

template <Scalar T>
auto Pose<T>::model_matrix(std::size_t joint, T alpha) const noexcept -> mat4 {
    SLOTH_ASSERT(joint < size(), "Pose::model_matrix: no such joint");
    SLOTH_ASSERT(std::isfinite(alpha), "Pose::model_matrix: alpha is not finite");
    return captures_ ? captures_->model(joints_.data(), joint, alpha) : joints_.model(joint);
}

template <Scalar T>
template <class Matrix>
Status Pose<T>::write(std::span<Matrix> palette, T alpha) const noexcept {
    if (palette.size() != size()) return Status::size_mismatch;
    if (!std::isfinite(alpha)) return Status::not_finite;
    if (!captures_) return write(palette);
    captures_->write_palette(joints_.data(), palette, alpha);
    return Status::ok;
}

}  // namespace sloth
