#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

#include "../atomics.hpp"
#include "../blending/kernels.hpp"
#include "../maths/local.hpp"
#include "../shared.hpp"
#include "skeleton_data.hpp"

namespace sloth::detail {

/// Stores a pose's locals at its last two captures, and computes model matrices at any alpha between them.
template <Scalar T>
class Captures {
public:
    /// Reserves memory for this many joints. No other member allocates.
    void reserve(std::size_t joints) {
        previous_.reserve(joints);
        last_.reserve(joints);
        if (const std::size_t bytes = scratch_needed(joints);
            bytes > scratch_bytes && bytes > scratch_.size())
            scratch_.resize(bytes);
    }
    bool has_room(std::size_t joints) const noexcept {
        return joints <= (std::min)(previous_.capacity(), last_.capacity()) &&
               scratch_needed(joints) <= (std::max)(scratch_bytes, scratch_.size());
    }

    /// Copies `other`. The caller must have reserved room for its joints.
    void assign(const Captures& other) noexcept {
        if (other.differ()) previous_ = other.previous_;
        last_ = other.last_;
        state_ = other.state_;
    }

    void clear() noexcept {
        last_.clear();
        state_ = {};
    }
    std::size_t size() const noexcept { return last_.size(); }
    bool empty() const noexcept { return last_.empty(); }
    bool differ() const noexcept { return state_.differ; }

    /// Returns whether the last capture equals these locals.
    bool ends_in(std::span<const Trs<T>> locals) const noexcept {
        return std::equal(locals.begin(), locals.end(), last_.begin(), last_.end());
    }

    /// Returns whether the joint or one of its ancestors differs between the two captures.
    bool moves(const SkeletonData<T>& skeleton, std::size_t joint) const noexcept {
        for (; differ() && joint < size(); joint = static_cast<std::size_t>(skeleton.parents[joint]))
            if (previous_[joint] != last_[joint]) return true;
        return false;
    }

    /// Adds a capture, and makes the last one the previous one. The caller must have reserved room, and any
    /// earlier capture must have the same number of joints. `may_have_signs` is false if all scales are known
    /// to be positive.
    void add(std::span<const Trs<T>> locals, bool may_have_signs) noexcept {
        state_.differ = !empty() && !ends_in(locals);
        if (!empty() && !state_.differ) return;
        previous_.swap(last_);
        last_.assign(locals.begin(), locals.end());
        const auto keeps_signs = [](const Trs<T>& from, const Trs<T>& to) {
            return with_mirrors_of(to, from) == from;
        };
        state_.may_have_signs = state_.last_signed || may_have_signs;
        state_.flips = state_.differ && state_.may_have_signs &&
                       !std::equal(previous_.begin(), previous_.end(), last_.begin(), keeps_signs);
        state_.last_signed = may_have_signs;
    }

    /// Returns a joint's model matrix at `alpha`, with the accumulated signs of the scales that produced it.
    Frame<T> frame(const SkeletonData<T>& skeleton, std::size_t joint, T alpha) const noexcept {
        Frame<T> found{model(skeleton, joint, alpha), {}};
        for (; state_.may_have_signs && joint < size();
             joint = static_cast<std::size_t>(skeleton.parents[joint]))
            found.signs = found.signs * Signs::of(local(joint, alpha).scale);
        return found;
    }

    /// Returns the product of the local rotations from the root down to a joint, at `alpha`.
    Quat<T> rotation(const SkeletonData<T>& skeleton, std::size_t joint, T alpha) const noexcept {
        Quat<T> product = identity_rotation<T>();
        for (; joint < size(); joint = static_cast<std::size_t>(skeleton.parents[joint]))
            product = glm::normalize(local(joint, alpha).rotation * product);
        return product;
    }

    /// Returns a joint's model matrix at `alpha`. It multiplies from the root down with the pose's own
    /// kernel, so alphas 0 and 1 reproduce the pose's matrices bit for bit. A path of more than 256 joints is
    /// split into segments, whose matrices are then multiplied.
    Mat4<T> model(const SkeletonData<T>& skeleton, std::size_t joint, T alpha) const noexcept {
        Mat4<T> below(T(1));
        for (bool first = true; joint < size(); first = false) {
            std::size_t path[256], length = 0;
            for (; joint < size() && length < std::size(path);
                 joint = static_cast<std::size_t>(skeleton.parents[joint]))
                path[length++] = joint;
            std::reverse(path, path + length);

            Mat4<T> segment(T(1));
            for (std::size_t done = 0; done < length; done += steps_at_once)
                multiply(segment, {path + done, (std::min)(steps_at_once, length - done)}, alpha);
            below = first ? segment : segment * below;
        }
        return below;
    }

    /// Calls `use(models)` with every joint's model matrix at `alpha`. The matrices are on the stack if they
    /// fit. A larger pose uses `scratch_`, under a lock.
    template <class Use>
    void with_models(const SkeletonData<T>& skeleton, T alpha, Use&& use) const noexcept {
        if (scratch_needed(size()) <= scratch_bytes) {
            alignas(64) std::byte scratch[scratch_bytes];
            use(compute_in(scratch, skeleton, alpha));
        } else {
            const LockGuard guard(scratch_lock_);
            use(compute_in(scratch_.data(), skeleton, alpha));
        }
    }

private:
    /// Returns the bytes for the roots' identity parent, the model matrices and the interpolated locals.
    static std::size_t scratch_needed(std::size_t joints) noexcept {
        return (joints + 1) * sizeof(Mat4<T>) + joints * sizeof(Trs<T>);
    }

    Trs<T> local(std::size_t joint, T alpha) const noexcept {
        return differ() ? between(previous_[joint], last_[joint], alpha) : last_[joint];
    }

    /// Returns whether the SIMD kernel `fade_joints` can blend the two captures at this alpha.
    bool can_fade(T alpha) const noexcept { return differ() && !state_.flips && alpha > 0 && alpha < 1; }

    /// Multiplies `model` by the locals of a few joints at `alpha`.
    void multiply(Mat4<T>& model, std::span<const std::size_t> joints, T alpha) const noexcept {
        // `compute_path` reads one scalar past the last local, so `locals` has a spare element.
        Trs<T> locals[steps_at_once + 1], ends[steps_at_once];
        for (std::size_t i = 0; i < joints.size(); ++i) {
            locals[i] = can_fade(alpha) ? previous_[joints[i]] : local(joints[i], alpha);
            ends[i] = last_[joints[i]];
        }
        if (can_fade(alpha)) fade_joints(locals, {ends, alpha}, steps_at_once, locals);
        with_fastest_backend<T>([&](auto backend) {
            const JointStep in_place{0, 0};
            for (std::size_t i = 0; i < joints.size(); ++i)
                compute_path(backend, &in_place, 1, locals + i, &model);
        });
    }

    const Mat4<T>* compute_in(std::byte* scratch, const SkeletonData<T>& skeleton, T alpha) const noexcept {
        Mat4<T>* const models = models_in<T>(scratch);
        const Trs<T>* locals = differ() && alpha == 0 ? previous_.data() : last_.data();
        if (differ() && alpha != 0 && alpha != 1) {
            auto* const blended = reinterpret_cast<Trs<T>*>(models + size());
            if (can_fade(alpha)) {
                fade_joints(previous_.data(), {last_.data(), alpha}, size(), blended);
            } else {
                for (std::size_t joint = 0; joint < size(); ++joint) blended[joint] = local(joint, alpha);
            }
            locals = blended;
        }
        with_fastest_backend<T>([&](auto backend) {
            compute_whole(backend, skeleton.order.whole.data(), size(), locals, models);
        });
        return models;
    }

    struct State {
        bool differ = false;
        bool flips = false;           ///< Some scale changes sign between the two captures.
        bool may_have_signs = false;  ///< Some scale in either capture may be negative or zero.
        bool last_signed = false;     ///< Some scale in the last capture may be negative or zero.
    };

    std::vector<Trs<T>> previous_;  ///< Valid only if `differ()`.
    std::vector<Trs<T>> last_;
    mutable LineVector<std::byte> scratch_;
    mutable SpinLock scratch_lock_;
    State state_;
};

/// Records which `MotionHistory` *leads* a pose, meaning that it sets the pose's captures. Several histories
/// may follow one character. If each added a capture, the second capture would equal the first, and the pose
/// would show no motion. motion/pose_track.hpp has the rules for which history sets them.
struct CaptureLead {
    Shared<bool> is_active;   ///< Null, or a flag that the leading history clears when it stops leading.
    std::uint64_t steps = 0;  ///< How many times any history has set the captures.

    bool exists() const noexcept { return is_active && atomic_load<Order::relaxed>(*is_active); }
};

}  // namespace sloth::detail
