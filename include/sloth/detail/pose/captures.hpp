#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

#include "../blending/kernels.hpp"
#include "../maths/between.hpp"
#include "skeleton_data.hpp"

namespace sloth::detail {

/// A pose's locals at its last two captures, and its matrices in between.
template <Scalar T>
class Captures {
public:
    Captures(std::span<const Trs<T>> locals, bool may_have_signs)
        : size_(locals.size()),
          previous_(size_ + 1),
          last_(size_ + 1),
          room_(bytes_to_work() > stack_bytes ? bytes_to_work() : 0),
          last_signed_(may_have_signs) {
        std::copy(locals.begin(), locals.end(), last_.begin());
    }

    void add(std::span<const Trs<T>> locals, bool may_have_signs) noexcept {
        differ_ = !std::equal(locals.begin(), locals.end(), last_.begin());
        if (!differ_) return;
        previous_.swap(last_);
        std::copy(locals.begin(), locals.end(), last_.begin());
        const auto keeps_signs = [](const Trs<T>& from, const Trs<T>& to) {
            return with_mirrors_of(to, from) == from;
        };
        flips_ = (last_signed_ || may_have_signs) &&
                 !std::equal(previous_.begin(), previous_.end(), last_.begin(), keeps_signs);
        last_signed_ = may_have_signs;
    }

    bool differ() const noexcept { return differ_; }

    /// From the top down and on the pose's own kernel, so that the ends are what the pose had, bit for bit.
    /// A way too long for the stack goes in stretches, which are then multiplied.
    Mat4<T> model(const SkeletonData<T>& skeleton, std::size_t joint, T alpha) const noexcept {
        Mat4<T> below(T(1));
        for (bool first = true; joint < size_; first = false) {
            std::size_t path[256], length = 0;
            for (; joint < size_ && length < std::size(path);
                 joint = static_cast<std::size_t>(skeleton.parents[joint]))
                path[length++] = joint;

            Mat4<T> parent_and_own[] = {Mat4<T>(T(1)), Mat4<T>(T(1))};
            while (length > 0) {
                const JointStep step{0, -1};
                const Trs<T> own[] = {local(path[--length], alpha), {}};
                skeleton.kernels.compute_models(&step, 1, own, reinterpret_cast<T*>(parent_and_own + 1));
                parent_and_own[0] = parent_and_own[1];
            }
            below = first ? parent_and_own[1] : parent_and_own[1] * below;
        }
        return below;
    }

    /// Works on the stack, which stays in the cache from one pose to the next. A large pose has room of its
    /// own, and a thread that finds that taken goes joint by joint instead of waiting.
    template <class Matrix>
    void write_palette(const SkeletonData<T>& skeleton, std::span<Matrix> palette, T alpha) const noexcept {
        if (room_.empty()) {
            alignas(64) std::byte stack[stack_bytes];
            write_through(stack, skeleton, palette, alpha);
        } else if (!room_taken_.flag.exchange(true, std::memory_order_acquire)) {
            write_through(room_.data(), skeleton, palette, alpha);
            room_taken_.flag.store(false, std::memory_order_release);
        } else {
            for (std::size_t joint = 0; joint < size_; ++joint) {
                const Mat4<T> matrix = model(skeleton, joint, alpha);
                skeleton.write_palette(&matrix, joint, palette.subspan(joint, 1));
            }
        }
    }

private:
    static constexpr std::size_t stack_bytes = std::size_t{20} * 1024;

    struct Taken {
        std::atomic<bool> flag = false;
        Taken() = default;
        Taken(const Taken&) noexcept {}
    };

    std::size_t bytes_to_work() const noexcept { return (size_ + 1) * (sizeof(Mat4<T>) + sizeof(Trs<T>)); }

    Trs<T> local(std::size_t joint, T alpha) const noexcept {
        return differ_ ? between(previous_[joint], last_[joint], alpha) : last_[joint];
    }

    template <class Matrix>
    void write_through(std::byte* room, const SkeletonData<T>& skeleton, std::span<Matrix> palette,
                       T alpha) const noexcept {
        auto* const models = reinterpret_cast<Mat4<T>*>(room) + 1;
        models[-1] = Mat4<T>(T(1));
        const Trs<T>* locals = differ_ && alpha == 0 ? previous_.data() : last_.data();
        if (differ_ && alpha != 0 && alpha != 1) {
            auto* const blended = reinterpret_cast<Trs<T>*>(models + size_);
            if (!flips_ && alpha > 0 && alpha < 1) {
                fade_joints(previous_.data(), {last_.data(), alpha}, size_, blended);
            } else {
                for (std::size_t joint = 0; joint < size_; ++joint) blended[joint] = local(joint, alpha);
            }
            blended[size_] = {};
            locals = blended;
        }
        skeleton.kernels.compute_whole(skeleton.order.whole.data(), size_, locals,
                                       reinterpret_cast<T*>(models));
        skeleton.write_palette(models, 0, palette);
    }

    std::size_t size_;
    std::vector<Trs<T>> previous_,
        last_;  ///< With a spare for the kernel. `previous_` counts only if they differ.
    mutable LineVector<std::byte> room_;
    mutable Taken room_taken_;
    bool differ_ = false, flips_ = false, last_signed_;
};

}  // namespace sloth::detail
