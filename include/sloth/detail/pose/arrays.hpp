#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "../maths/attachment.hpp"
#include "../simd/line_allocator.hpp"
#include "dirty_ranks.hpp"
#include "kernels.hpp"

namespace sloth::detail {

/// The arrays of a pose, in one allocation and in the order in which a frame first touches them.
template <Scalar T>
struct JointArrays {
    struct Free {
        void operator()(std::byte* bytes) const noexcept { LineAllocator<std::byte>().deallocate(bytes, 0); }
    };

    std::uint32_t size = 0;
    DirtyRanks dirty;
    Trs<T>* locals = nullptr;   ///< With a spare at the end, for the kernel's last load.
    Mat4<T>* models = nullptr;  ///< With an identity in front, as the parent of the roots.
    JointStep* path = nullptr;  ///< Room for the longest way from a root to a joint.
    Signs* signs = nullptr;
    AttachmentList* attachments = nullptr;
    std::unique_ptr<std::byte, Free> block;

    JointArrays() = default;
    JointArrays(std::size_t joints, std::size_t depth) : size(static_cast<std::uint32_t>(joints)) {
        block.reset(LineAllocator<std::byte>().allocate(lay_out(depth)));
        lay_out(depth);
        std::uninitialized_fill_n(models++, std::size_t{size} + 1, Mat4<T>(T(1)));
    }

    std::size_t attachment_lists() const noexcept {
        return (size + AttachmentList::joints - 1) / AttachmentList::joints;
    }

    /// From arrays of the same size, and without their attachments.
    void copy(const JointArrays& from) noexcept {
        std::copy_n(from.dirty.words, DirtyRanks::words_for(size), dirty.words);
        std::copy_n(from.dirty.list, from.dirty.list_size, dirty.list);
        dirty = {dirty.words, dirty.list, from.dirty.list_size, from.dirty.dirty_words};
        std::copy_n(from.locals, size, locals);
        std::copy_n(from.models, size, models);
        std::copy_n(from.signs, size, signs);
    }

private:
    /// Returns the bytes that the arrays take. Once there is a block, it also makes them.
    std::size_t lay_out(std::size_t depth) noexcept {
        std::size_t used = 0;
        const auto add = [&]<class Item>(Item*& array, std::size_t count,
                                         std::size_t alignment = alignof(Item)) {
            used = (used + alignment - 1) / alignment * alignment;
            if (block)
                std::uninitialized_value_construct_n(array = reinterpret_cast<Item*>(block.get() + used),
                                                     count);
            used += count * sizeof(Item);
        };
        add(dirty.words, DirtyRanks::words_for(size));
        add(dirty.list, DirtyRanks::words_for(size));
        add(locals, std::size_t{size} + 1);
        add(models, std::size_t{size} + 1, 64);
        add(path, depth);
        add(signs, size);
        add(attachments, attachment_lists());
        return used;
    }
};

}  // namespace sloth::detail
