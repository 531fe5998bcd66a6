#pragma once

// `DrawnFrames` stores each slot's world matrix in the current and the previous rendered frame. In this file,
// "frame" always means a rendered frame.
//
// A slot at rest has one matrix, in `resting_`. The matrices of moving slots are in two dense arrays, whose
// elements are called *cells*. One array is for the current frame and one for the previous frame, and they
// swap roles in each frame. So each new matrix is stored once, and is not copied when it becomes the previous
// one.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "drawing.hpp"

namespace sloth::detail {

template <Scalar T, AxisConvention Axes>
class DrawnFrames {
public:
    SlotSet changed;  ///< The slots to post to the channels of `drain_drawn`.

    /// Returns the number of slots in the consumers' buffers. The slots from `capacity()` up are empty, and
    /// use no memory here.
    std::size_t count() const noexcept { return count_; }
    std::size_t capacity() const noexcept { return places_.size(); }

    SLOTH_DETAIL_INLINE Motion<T, Axes> operator[](std::uint32_t slot) const noexcept {
        Mat4<T> at_rest_matrix;
        const Mat4<T>*previous = &at_rest_matrix, *current = &at_rest_matrix;
        const std::uint32_t now = slot < capacity() ? places_[slot].now : at_rest;
        const std::uint32_t before = slot < capacity() ? places_[slot].before : same_as_now;
        if (now == at_rest || before == at_rest) [[unlikely]]
            store_resting(slot, at_rest_matrix);
        // A drain visits slots in ascending order, and cells are mostly in that order too, so prefetching the
        // later cells pays off.
        if (now != at_rest) current = cell_and_prefetch(drawing_.matrices, now);
        if (before != at_rest)
            previous = before == same_as_now ? current : cell_and_prefetch(last_matrices_, before);
        return {load_matrix(&(*previous)[0].x), load_matrix(&(*current)[0].x)};
    }
    auto prefetcher() const noexcept { return Prefetcher<Place>{places_.data()}; }

    /// Returns a copy that stores only the slots below `size`, with no spare capacity. The other slots become
    /// empty.
    DrawnFrames trimmed(std::size_t size) const {
        size = (std::min)(size, capacity());
        DrawnFrames copy;
        copy.grow(size, count_);
        copy.count_ = count_;
        std::copy_n(places_.begin(), size, copy.places_.begin());
        std::copy_n(resting_.begin(), size, copy.resting_.begin());
        std::size_t cells = 0;
        for (const Place& place : copy.places_)
            for (const std::uint32_t cell : {place.now, place.before})
                if (cell < same_as_now) cells = (std::max)(cells, std::size_t{cell} + 1);
        copy.grow_cells(cells);
        std::copy_n(drawing_.matrices.begin(), cells, copy.drawing_.matrices.begin());
        std::copy_n(last_matrices_.begin(), cells, copy.last_matrices_.begin());

        copy.stale_.insert_all(stale_);
        copy.changed.insert_all(changed);
        for (auto slot = static_cast<std::uint32_t>(size); slot < (std::min)(capacity(), count_); ++slot)
            if (places_[slot].generation != 0) copy.changed.insert(slot);
        return copy;
    }

    /// Allocates the memory that `advance` needs. `step_changes` holds the slots that captures and snaps have
    /// changed since the last frame, and is emptied.
    void prepare(const Step<T, Axes>& step, SlotSet& step_changes, std::size_t count) {
        grow(step.size().tracked, count);
        stale_.insert_all(step_changes);
        step_changes.clear();
        stale_.filter_words(
            [&](std::size_t word, std::uint64_t bits) { return bits & ~step.animated.bits_of(word); });
        std::size_t cells = step.movers().size();
        stale_.for_each([&](std::uint32_t slot) {
            cells += step.serial(slot) != 0 && places_[slot].generation == step[slot].generation;
        });
        stale_.insert_all(step.animated);
        grow_cells(mover_room(cells, step.size().tracked + step.size().intermediates));
    }

    /// Starts a new frame at `alpha`, and adds each slot whose two matrices have changed to `changed`.
    /// `count` is the source's slot count.
    void advance(const Step<T, Axes>& step, T alpha, std::size_t count) noexcept {
        // Report every new slot. Its node may have been created and destroyed between two frames, and the
        // consumer must still store a zero matrix for it.
        for (; count_ < count; ++count_) changed.insert(static_cast<std::uint32_t>(count_));
        count_ = count;

        last_matrices_.swap(drawing_.matrices);
        draw_movers(step, alpha);
        auto free_cell = static_cast<std::uint32_t>(step.movers().size());
        stale_.filter_words([&](std::size_t word, std::uint64_t bits) {
            for_each_bit(word, bits & ~step.animated.bits_of(word), [&](std::uint32_t slot) {
                if (slot >= capacity() || !draw_still(step, slot, free_cell))
                    bits &= ~(std::uint64_t{1} << slot % 64);
            });
            return bits;
        });
    }

private:
    static constexpr std::uint32_t at_rest = no_index, same_as_now = no_index - 1;

    /// Locates a slot's current matrix (`now`) and its previous matrix (`before`). Each is a cell index, or
    /// `at_rest` for the matrix in `resting_`. `before` may also be `same_as_now`.
    struct Place {
        std::uint32_t now = at_rest, before = same_as_now;

        /// The `Record::generation` of the node that was drawn, or 0 for none.
        std::uint32_t generation = 0;
    };

    /// A matrix without its bottom row. That row is (0, 0, 0, 1) if the slot has a node, and zero if not.
    struct Resting {
        T columns[4][3] = {};
    };

    SLOTH_DETAIL_INLINE static const Mat4<T>* cell_and_prefetch(const LineVector<Mat4<T>>& cells,
                                                                std::uint32_t cell) noexcept {
        prefetch(cells.data(), std::size_t{cell} + 24);
        return &cells[cell];
    }

    SLOTH_DETAIL_NOINLINE void store_resting(std::uint32_t slot, Mat4<T>& out) const noexcept {
        out = Mat4<T>(T(0));
        if (slot >= capacity() || places_[slot].generation == 0) return;
        const auto& columns = resting_[slot].columns;
        out = make_affine<T>({load(columns[0]), load(columns[1]), load(columns[2])}, load(columns[3]));
    }

    void grow(std::size_t size, std::size_t count) {
        changed.grow((std::max)(size, count));
        stale_.grow(size);
        grow_to(resting_, size);
        grow_to(places_, size);
    }
    void grow_cells(std::size_t cells) {
        if (cells <= last_matrices_.size()) return;
        cells = (std::max)(cells, last_matrices_.size() + last_matrices_.size() / 16);
        drawing_.grow(cells);
        grow_to(last_matrices_, cells);
    }

    SLOTH_DETAIL_NOINLINE void draw_movers(const Step<T, Axes>& step, T alpha) noexcept {
        constexpr std::size_t batch = Drawing<T, Axes>::batch_size;
        const std::span<const Mover> movers = step.movers();
        drawing_.start(alpha);
        for (std::size_t first = 0; first < movers.size(); first += batch) {
            const std::size_t end = (std::min)(first + batch, movers.size());
            drawing_.compute(step, end - first,
                             [first](std::size_t i) { return static_cast<std::uint32_t>(first + i); });
            for (auto number = static_cast<std::uint32_t>(first); number < end; ++number) {
                if (number + 2 * batch < movers.size()) {
                    step.prefetch_mover(number + batch);
                    prefetch(places_.data(), movers[number + batch].entry);
                    prefetch(movers.data(), number + 2 * batch);
                    prefetch(drawing_.matrices.data(), number + batch);
                }
                const Mover& mover = movers[number];
                if (is_intermediate(mover.entry)) continue;
                note_drawn(mover.entry, mover.generation, drawing_.matrices[number]);
                places_[mover.entry].now = number;
            }
        }
    }

    /// Updates a slot that is not a mover. Returns whether its two matrices differ, in which case the next
    /// frame must update it again to make them equal.
    bool draw_still(const Step<T, Axes>& step, std::uint32_t slot, std::uint32_t& free_cell) noexcept {
        const bool exists = step.serial(slot) != 0;
        const Mat4<T> matrix = exists ? step.end_matrix(slot) : Mat4<T>(T(0));
        note_drawn(slot, exists ? step[slot].generation : 0, matrix);
        Place& place = places_[slot];
        // If a resting slot has jumped to a new place, `resting_` still holds its previous matrix. The new
        // matrix then needs a cell for one frame.
        place.now = place.before == at_rest ? free_cell++ : at_rest;
        if (place.now != at_rest) drawing_.matrices[place.now] = matrix;
        for (glm::length_t i = 0; place.now == at_rest && i < 4; ++i)
            store(resting_[slot].columns[i], Vec3<T>(matrix[i]));
        return place.before != same_as_now;
    }

    /// Makes the slot's current matrix its previous one, and adds the slot to `changed` if needed. `matrix`
    /// is the slot's new matrix, which the caller stores.
    SLOTH_DETAIL_INLINE void note_drawn(std::uint32_t slot, std::uint32_t generation,
                                        const Mat4<T>& matrix) noexcept {
        SLOTH_DETAIL_VISIT();
        Place& place = places_[slot];
        Mat4<T> at_rest_matrix;
        if (place.now == at_rest) [[unlikely]]
            store_resting(slot, at_rest_matrix);
        const bool moved = differ(
            place.now == at_rest ? at_rest_matrix : *cell_and_prefetch(last_matrices_, place.now), matrix);
        if (moved || place.before != same_as_now) changed.insert(slot);
        place.before = moved && place.generation == generation ? place.now : same_as_now;
        place.generation = generation;
    }

    std::vector<Place> places_;
    std::vector<Resting> resting_;
    Drawing<T, Axes> drawing_;
    LineVector<Mat4<T>> last_matrices_;
    SlotSet stale_;  ///< The slots that the next frame must update, even if they have stopped by then.
    std::size_t count_ = 0;
};

}  // namespace sloth::detail
