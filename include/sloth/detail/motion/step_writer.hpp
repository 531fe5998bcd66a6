#pragma once

// `StepWriter` changes the contents of a `Step`: during a capture, and for the teleports and snaps between
// captures.

#include <cstdint>
#include <utility>
#include <vector>

#include "../same_bits.hpp"
#include "step.hpp"

namespace sloth::detail {

/// A node's current values, as a capture passes them to `StepWriter::record`.
template <Scalar T, AxisConvention Axes>
struct Reading {
    Entry parent;
    std::uint32_t joint;
    const PackedTrs<T>& trs;
    const Extras<T, Axes>* extras;  ///< Null if the node has no shear or partial inheritance.
    FrameRef<T> world;
};

template <Scalar T, AxisConvention Axes>
class StepWriter {
public:
    explicit StepWriter(Step<T, Axes>& step) noexcept : step_(step) {}

    std::vector<PoseTrack>& tracks() const noexcept { return step_.tracks_; }
    std::uint32_t& track_of(Entry entry) const noexcept { return step_.records_[entry].track; }

    // ---- Capturing
    //
    // A capture calls these in the order below. The step must have room for one mover per recorded entry,
    // except for the entries that restart.

    /// Starts a capture by stopping all movers.
    void begin() const noexcept {
        // A slot that stops must be reported once more, or the consumers' buffers would keep its old motion.
        step_.changed.insert_all(step_.animated);
        step_.animated.clear();
        for (const Mover& mover : step_.movers()) step_.mover_of_[mover.entry] = no_index;
        step_.mover_count_ = 0;
    }

    /// Clears an entry whose node was destroyed or untracked, and unlinks its children. The entry must not be
    /// a mover.
    void release(Entry entry) const noexcept {
        while (step_.links_[entry].first_child != no_entry) {
            step_.records_[step_.links_[entry].first_child].lost_parent = true;
            set_parent(step_.links_[entry].first_child, no_entry);
        }
        set_parent(entry, no_entry);
        // Keep the track index: the slot may already hold a new character, whose track has been prepared.
        step_.records_[entry] = {.end_trs = {}, .track = step_.records_[entry].track, .end_signs = {}};
        step_.links_[entry] = {};
        note_change(entry);
    }

    /// Captures the prepared poses, and releases the tracks of characters that no longer exist.
    void capture_poses() const noexcept {
        for (PoseTrack& track : step_.tracks_) {
            if (track.pose) {
                track.capture(step_.records_[track.character].restarts);
            } else if (track.character != no_entry) {
                track.release();
            }
        }
    }

    /// Records the current values of an entry that may have moved. The old end of the step becomes the new
    /// start. `serial()` returns the node's serial number, and is only called on the slow path.
    template <class Serial>
    SLOTH_DETAIL_INLINE void record(Entry entry, const Reading<T, Axes>& now, Serial serial) const noexcept {
        Record<T>& stored = step_.records_[entry];
        Mat4<T>& end = step_.end_matrices_[entry];
        Mat4<T> matrix = load_matrix(now.world.matrix);
        const bool is_simple = stored.parent == now.parent && stored.joint == no_joint &&
                               now.joint == no_joint && !stored.restarts && !stored.lost_parent &&
                               !stored.has_extras && !now.extras;
        if (!is_simple || !differ(end, matrix)) [[unlikely]]
            return record_slow(entry, now, serial());

        const std::uint32_t number = add_mover(entry, stored);
        Mover& mover = step_.movers_[number];
        mover.ends_differ = true;
        mover.is_plain = Quad<T>::load(stored.end_trs.scale).xyz_positive();
        if (!same_bits(stored.end_trs, now.trs)) {
            mover.local_changed = true;
            mover.is_plain &= Quad<T>::load(now.trs.scale).xyz_positive();
            step_.start_trs_[number] = std::exchange(stored.end_trs, now.trs);
        }
        if (stored.end_signs.bits != now.world.signs.bits) stored.end_signs = now.world.signs;
        end = matrix;
    }

    /// Ends a capture by handling the entries whose motion depends on other entries, which may have been
    /// recorded after them.
    void finish() const noexcept {
        // An *undecided* entry has the same local and the same world matrix at both ends of the step. It
        // becomes a mover only if its parent is one.
        const EntrySet& undecided = step_.undecided_;
        step_.undecided_.for_each([&](Entry entry) {
            Entry top = entry;
            while (top != no_entry && undecided.contains(top)) top = step_[top].parent;
            const bool moves = step_.moves(top);
            for (; entry != top; entry = step_[entry].parent) {
                step_.undecided_.erase(entry);
                if (moves) set_motion(entry, step_.end_local(entry), step_.end_frame(entry), false);
            }
        });
        step_.undecided_.clear();

        // A *rejoining* entry is attached to a joint, and either the entry was teleported or the pose has
        // restarted. It must still follow the interpolated joint, so recompute where it and its descendants
        // start.
        step_.rejoining_.take_each([&](Entry entry) {
            if (!step_.moves(entry) && !parent_or_joint_moves(entry)) return;
            recompute_start(entry);
            step_.for_each_below(entry, [&](Entry below) {
                if (stays_at_its_end(below)) return false;
                recompute_start(below);
                return true;
            });
        });
        step_.restarted_.clear();
        step_.changed.insert_all(step_.animated);
    }

    /// Removes an intermediate that no longer has a tracked descendant.
    void drop(Entry entry) const noexcept {
        const std::uint32_t track = step_[entry].track;
        if (track < tracks().size() && tracks()[track].character == entry) tracks()[track].release();
        stop(entry);
        release(entry);
    }

    // ---- Between captures

    void teleport(Entry entry) const noexcept { step_.records_[entry].restarts = true; }

    /// Returns whether `snap` would change nothing.
    bool is_snapped(Entry entry, const Factor<T, Axes>& factor) const noexcept {
        if (step_.end_local(entry) != factor || top_of_snap(entry) != entry) return false;
        return step_.moves(entry) ? !is_in_world(entry) && step_.start_local(entry) == factor
                                  : !parent_or_joint_moves(entry);
    }

    /// Makes room for the extras and the movers that `snap` may add.
    void make_room_for_snap(Entry entry, const Factor<T, Axes>& factor) const {
        if (factor.extras != Extras<T, Axes>{}) step_.make_room_for_extras();
        const Entry top = top_of_snap(entry);
        std::size_t count = step_.mover_count_ + (step_.moves(top) ? 0 : 1);
        step_.for_each_below(top, [&](Entry below) {
            count += step_.moves(below) ? 0 : 1;
            return true;
        });
        step_.make_room_for_movers(count);
    }

    /// Sets the entry's local at both ends of the step to `factor`, and recomputes the world matrices of its
    /// subtree.
    void snap(Entry entry, const Factor<T, Axes>& factor) const noexcept {
        if (const Entry top = top_of_snap(entry); top != entry) {
            recompute_start(top);
            step_.for_each_below(top, [&](Entry below) {
                if (!is_still_intermediate(below)) return false;
                recompute_start(below);
                return true;
            });
        }
        stop(entry);
        set_local(entry, PackedTrs<T>::of(factor.trs), factor.extras);
        recompute_both_ends(entry);
        step_.for_each_below(entry, [&](Entry below) {
            recompute_both_ends(below);
            return true;
        });
    }

private:
    /// The slow path of `record`, for an entry that is new, teleported, reparented or on a joint, that has
    /// extras, or whose world matrix has not changed.
    SLOTH_DETAIL_NOINLINE void record_slow(Entry entry, const Reading<T, Axes>& now,
                                           std::uint32_t serial) const noexcept {
        Record<T>& stored = step_.records_[entry];
        const Extras<T, Axes> extras = now.extras ? *now.extras : Extras<T, Axes>{};
        const Factor<T, Axes> from = step_.end_local(entry);
        const Frame<T> start = step_.end_frame(entry);
        const bool same_attachment = stored.parent == now.parent && stored.joint == now.joint &&
                                     !stored.lost_parent && from.extras.mode == extras.mode;
        if (stored.parent != now.parent) set_parent(entry, now.parent);
        stored.lost_parent = false;
        stored.joint = now.joint;
        set_local(entry, now.trs, extras);
        step_.end_matrices_[entry] = load_matrix(now.world.matrix);
        stored.end_signs = now.world.signs;

        const PoseTrack* const track = step_.track_above(entry);
        if (std::exchange(stored.restarts, false)) {
            const bool is_teleport = std::exchange(step_.links_[entry].serial, serial) == serial;
            stored.generation = is_teleport ? stored.generation + 0x9E3779B8 : serial;
            step_.restarted_.insert(entry);
            if (is_teleport && track) step_.rejoining_.insert(entry);
            return note_change(entry);
        }
        if (same_attachment && track && track->has_restarted()) step_.rejoining_.insert(entry);
        // Equal world matrices at both ends do not prove that the entry is still. Its own motion may have
        // cancelled its parent's, and then it moves in between.
        const bool has_own_motion = from != step_.end_local(entry) || (track && track->moves(stored.joint));
        if (differ(start.matrix, step_.end_matrices_[entry]) || (same_attachment && has_own_motion)) {
            set_motion(entry, from, start, !same_attachment);
        } else if (same_attachment) {
            step_.undecided_.insert(entry);
        }
    }

    /// Makes a still entry a mover, with its stored world matrix as the start. Returns the mover's index.
    SLOTH_DETAIL_INLINE std::uint32_t add_mover(Entry entry, const Record<T>& stored) const noexcept {
        const std::uint32_t number = step_.mover_count_++;
        prefetch(step_.start_matrices_.data(), number + 24);
        prefetch(step_.movers_.data(), number + 32);
        step_.mover_of_[entry] = number;
        step_.movers_[number] = {entry, stored.parent, stored.generation, stored.end_signs};
        step_.start_matrices_[number] = step_.end_matrices_[entry];
        if (!is_intermediate(entry)) step_.animated.insert(entry);
        return number;
    }

    /// Makes the entry a mover, if it is not one yet, that starts with the local `from` and the world
    /// coordinate frame `start`.
    void set_motion(Entry entry, const Factor<T, Axes>& from, const Frame<T>& start,
                    bool in_world) const noexcept {
        const Record<T>& stored = step_[entry];
        const std::uint32_t number = step_.moves(entry) ? step_.mover_of_[entry] : add_mover(entry, stored);
        step_.start_matrices_[number] = start.matrix;
        step_.start_trs_[number] = PackedTrs<T>::of(from.trs);
        Mover& mover = step_.movers_[number];
        mover.parent = in_world ? no_entry : stored.parent;
        mover.start_signs = start.signs;
        mover.in_world = in_world;
        mover.local_changed = step_.start_trs_[number] != stored.end_trs;
        mover.start_has_extras = from.extras != Extras<T, Axes>{};
        mover.ends_differ = differ(start.matrix, step_.end_matrices_[entry]);
        mover.is_plain = !in_world && stored.joint == no_joint && !stored.has_extras &&
                         !mover.start_has_extras && Signs::of(from.trs.scale).bits == 0 &&
                         Signs::of(load(stored.end_trs.scale)).bits == 0;
        if (mover.start_has_extras) step_.extras_[entry][0] = from.extras;
    }

    /// Removes the entry from the movers, by swap-and-pop.
    void stop(Entry entry) const noexcept {
        if (!step_.moves(entry)) return;
        const std::uint32_t number = step_.mover_of_[entry], last = --step_.mover_count_;
        step_.movers_[number] = step_.movers_[last];
        step_.start_matrices_[number] = step_.start_matrices_[last];
        step_.start_trs_[number] = step_.start_trs_[last];
        step_.mover_of_[step_.movers_[number].entry] = number;
        step_.mover_of_[entry] = no_index;
        if (!is_intermediate(entry)) step_.animated.erase(entry);
    }

    void set_local(Entry entry, const PackedTrs<T>& trs, const Extras<T, Axes>& extras) const noexcept {
        Record<T>& stored = step_.records_[entry];
        stored.end_trs = trs;
        stored.has_extras = extras != Extras<T, Axes>{};
        if (stored.has_extras) step_.extras_[entry][1] = extras;
    }

    void set_parent(Entry entry, Entry parent) const noexcept {
        auto& links = step_.links_;
        EntryLinks& link = links[entry];
        if (const Entry old = std::exchange(step_.records_[entry].parent, parent); old != no_entry) {
            (link.previous == no_entry ? links[old].first_child : links[link.previous].next) = link.next;
            if (link.next != no_entry) links[link.next].previous = link.previous;
            if (is_intermediate(old)) step_.childless.insert(number_of(old));
        }
        link.previous = no_entry;
        link.next = parent == no_entry ? no_entry : std::exchange(links[parent].first_child, entry);
        if (link.next != no_entry) links[link.next].previous = entry;
    }

    void note_change(Entry entry) const noexcept {
        if (!is_intermediate(entry)) step_.changed.insert(entry);
    }

    bool is_in_world(Entry entry) const noexcept {
        return step_.moves(entry) && step_.movers_[step_.mover_of_[entry]].in_world;
    }

    /// Returns whether the entry's parent, or the joint that it is attached to, moves during the step.
    bool parent_or_joint_moves(Entry entry) const noexcept {
        const PoseTrack* const track = step_.track_above(entry);
        return step_.moves(step_[entry].parent) || (track && track->moves(step_[entry].joint));
    }

    /// Returns whether an entry below a rejoining one shows no motion, because it is new or teleported. It
    /// does follow its parent if that parent restarted too, and it follows its joint if it was teleported on
    /// one.
    bool stays_at_its_end(Entry entry) const noexcept {
        if (!step_.restarted_.contains(entry) || step_.restarted_.contains(step_[entry].parent)) return false;
        const bool is_new = step_[entry].generation == step_.links_[entry].serial;
        return is_new || !step_.track_above(entry);
    }

    bool is_still_intermediate(Entry entry) const noexcept {
        return entry != no_entry && is_intermediate(entry) && !step_.moves(entry);
    }

    /// Returns the entry from which a snap must start recomputing, which is usually `entry` itself. An
    /// intermediate that is new in this step is still, even if its parent moves. A snapped entry below it
    /// must follow that moving parent, so the snap then starts at the highest such intermediate.
    Entry top_of_snap(Entry entry) const noexcept {
        Entry top = entry;
        while (is_still_intermediate(step_[top].parent)) top = step_[top].parent;
        return top != entry && parent_or_joint_moves(top) ? top : entry;
    }

    /// Computes `Extras::above` for an entry with `Inherit::rigid`: at the start of the step if `end` is 0,
    /// or at its end if `end` is 1.
    Quat<T> rotation_above(Entry entry, T end) const noexcept {
        const Entry first = step_[entry].parent;
        const Frame<T> frame =
            step_.through_joint(entry, end == 0 ? step_.start_frame(first) : step_.end_frame(first), end);
        if (const Decomposition<T, Axes> basis(frame.linear(), frame.signs);
            !frame.signs.has_zero() && !basis.is_singular())
            return glm::normalize(glm::quat_cast(basis.rotation));

        // A singular matrix has lost its rotation, so multiply the local rotations up the tree instead.
        Quat<T> product = identity_rotation<T>();
        for (Entry parent = first; parent != no_entry; parent = step_[entry = parent].parent) {
            if (const PoseTrack* const track = step_.track_above(entry))
                product =
                    with_precision<T>(track->rotation(step_[entry].joint, static_cast<float>(end))) * product;
            const Factor<T, Axes> factor = end == 0 ? step_.start_local(parent) : step_.end_local(parent);
            product = glm::normalize(factor.trs.rotation * product);
            if (factor.extras.mode != Inherit::all) return factor.extras.above * product;
        }
        return product;
    }

    /// Recomputes the entry's world matrix at the start of the step from its parent's. The entry becomes a
    /// mover or stops being one, as needed.
    void recompute_start(Entry entry) const noexcept {
        recompute_start(entry, step_.start_local(entry), step_.start_frame(entry));
    }

    void recompute_start(Entry entry, Factor<T, Axes> from, const Frame<T>& old_start) const noexcept {
        note_change(entry);
        if (is_in_world(entry)) return set_motion(entry, from, old_start, true);
        const Factor<T, Axes> to = step_.end_local(entry);
        if (!parent_or_joint_moves(entry) && from.trs == to.trs && from.extras.shear == to.extras.shear)
            return stop(entry);
        if (from.extras.mode == Inherit::rigid) from.extras.above = rotation_above(entry, 0);
        const Frame<T> above = step_.through_joint(entry, step_.start_frame(step_[entry].parent), 0);
        set_motion(entry, from, place_under(above, from), false);
    }

    /// Recomputes the entry's world matrices at both ends of the step from its parent's.
    void recompute_both_ends(Entry entry) const noexcept {
        const Factor<T, Axes> from = step_.start_local(entry);
        const Frame<T> old_start = step_.start_frame(entry);
        Factor<T, Axes> to = step_.end_local(entry);
        if (to.extras.mode == Inherit::rigid)
            step_.extras_[entry][1].above = to.extras.above = rotation_above(entry, 1);
        const Frame<T> end =
            place_under(step_.through_joint(entry, step_.end_frame(step_[entry].parent), 1), to);
        step_.end_matrices_[entry] = end.matrix;
        step_.records_[entry].end_signs = end.signs;
        recompute_start(entry, from, old_start);
    }

    Step<T, Axes>& step_;
};

}  // namespace sloth::detail
