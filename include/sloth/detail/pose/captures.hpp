#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

#include "../atomics.hpp"
#include "../blending/kernels.hpp"
#include "../maths/local.hpp"
#include "skeleton_data.hpp"

namespace sloth::detail {

/// A pose's locals at its last two captures, and its matrices in between.
template <Scalar T>
class Captures {
public:
    /// Makes room, and holds no capture yet.
    explicit Captures(std::size_t joints)
        : previous_(joints),
          last_(joints),
          scratch_(scratch_needed() > scratch_bytes ? scratch_needed() : 0) {}

    Captures(const Captures&) = delete;
    Captures& operator=(const Captures&) = delete;

    /// From as many joints.
    void assign(const Captures& other) noexcept {
        std::copy(other.previous_.begin(), other.previous_.end(), previous_.begin());
        std::copy(other.last_.begin(), other.last_.end(), last_.begin());
        state_ = other.state_;
    }

    void clear() noexcept { state_ = {}; }
    bool empty() const noexcept { return !state_.captured; }
    bool differ() const noexcept { return state_.differ; }

    void add(std::span<const Trs<T>> locals, bool may_have_signs) noexcept {
        state_.differ = state_.captured && !std::equal(locals.begin(), locals.end(), last_.begin());
        if (state_.captured && !state_.differ) return;
        previous_.swap(last_);
        std::copy(locals.begin(), locals.end(), last_.begin());
        const auto keeps_signs = [](const Trs<T>& from, const Trs<T>& to) {
            return with_mirrors_of(to, from) == from;
        };
        state_.flips = (state_.last_signed || may_have_signs) &&
                       !std::equal(previous_.begin(), previous_.end(), last_.begin(), keeps_signs);
        state_.last_signed = may_have_signs;
        state_.captured = true;
    }

    /// From the top down and on the pose's own kernel, so that the ends are what the pose had, bit for bit.
    /// A path too long for the stack goes in stretches, which are then multiplied.
    Mat4<T> model(const SkeletonData<T>& skeleton, std::size_t joint, T alpha) const noexcept {
        Mat4<T> below(T(1));
        for (bool first = true; joint < size(); first = false) {
            std::size_t path[256], length = 0;
            for (; joint < size() && length < std::size(path);
                 joint = static_cast<std::size_t>(skeleton.parents[joint]))
                path[length++] = joint;

            Mat4<T> stretch(T(1));
            while (length > 0) {
                const JointStep in_place{0, 0};
                const Trs<T> own_and_spare[] = {local(path[--length], alpha), {}};
                with_fastest_backend<T>(
                    [&](auto backend) { compute_path(backend, &in_place, 1, own_and_spare, &stretch); });
            }
            below = first ? stretch : stretch * below;
        }
        return below;
    }

    /// Calls `use(models)` with every joint's model matrix. A pose too large for the stack has scratch memory
    /// of its own, at which threads take turns.
    template <class Use>
    void with_models(const SkeletonData<T>& skeleton, T alpha, Use&& use) const noexcept {
        if (scratch_.empty()) {
            alignas(64) std::byte scratch[scratch_bytes];
            use(compute_in(scratch, skeleton, alpha));
        } else {
            const LockGuard guard(scratch_lock_);
            use(compute_in(scratch_.data(), skeleton, alpha));
        }
    }

private:
    std::size_t size() const noexcept { return last_.size(); }
    std::size_t scratch_needed() const noexcept {
        return (size() + 1) * sizeof(Mat4<T>) + size() * sizeof(Trs<T>);
    }

    Trs<T> local(std::size_t joint, T alpha) const noexcept {
        return differ() ? between(previous_[joint], last_[joint], alpha) : last_[joint];
    }

    const Mat4<T>* compute_in(std::byte* scratch, const SkeletonData<T>& skeleton, T alpha) const noexcept {
        Mat4<T>* const models = models_in<T>(scratch);
        const Trs<T>* locals = differ() && alpha == 0 ? previous_.data() : last_.data();
        if (differ() && alpha != 0 && alpha != 1) {
            auto* const blended = reinterpret_cast<Trs<T>*>(models + size());
            if (!state_.flips && alpha > 0 && alpha < 1) {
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
        bool captured = false, differ = false;
        bool flips = false;  ///< Some scale changes its sign.
        bool last_signed = false;
    };

    std::vector<Trs<T>> previous_;  ///< It counts only if the two differ.
    std::vector<Trs<T>> last_;
    mutable LineVector<std::byte> scratch_;
    mutable SpinLock scratch_lock_;
    State state_;
};

}  // namespace sloth::detail
