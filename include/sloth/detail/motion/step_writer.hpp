#pragma once

// The changes to a `Step`: a capture, and the teleports and snaps between two captures.

#include <cstdint>
#include <utility>
#include <vector>

#include "../same_bits.hpp"
#include "step.hpp"

namespace sloth::detail {

/// A node as a capture reads it.
template <Scalar T, AxisConvention Axes>
struct Reading {
    Entry parent;
    std::uint32_t joint;
    const PackedTrs<T>& trs;
    const Extras<T, Axes>* extras;  ///< Null if it has none.
    FrameRef<T> world;
};

template <Scalar T, AxisConvention Axes>
class StepWriter {
public:
    explicit StepWriter(Step<T, Axes>& step) noexcept : step_(step) {}

    std::vector<PoseTrack>& tracks() const noexcept { return step_.tracks_; }
    std::uint32_t& track_of(Entry entry) const noexcept { return step_.records_[entry].track; }

    // ---- A capture calls these in order. The step has room for every recorded entry that does not restart.

    /// Brings all entries to rest.
    void begin() const noexcept {
        // A slot that stops needs one more upload, or its old motion would stay in the buffers.
        step_.changed.insert_all(step_.animated);
        step_.animated.clear();
        for (const Mover& mover : step_.movers()) step_.mover_of_[mover.entry] = no_index;
        step_.mover_count_ = 0;
    }

    /// For an entry whose node has gone. It is at rest.
    void release(Entry entry) const noexcept {
        while (step_.links_[entry].first_child != no_entry) {
            step_.records_[step_.links_[entry].first_child].lost_parent = true;
            set_parent(step_.links_[entry].first_child, no_entry);
        }
        set_parent(entry, no_entry);
        // The slot may have a new character by now, whose track is prepared.
        step_.records_[entry] = {.to = {}, .track = step_.records_[entry].track, .to_signs = {}};
        step_.links_[entry] = {};
        note_change(entry);
    }

    /// Captures the prepared poses, and drops the tracks of characters that have gone.
    void capture_poses() const noexcept {
        for (PoseTrack& track : step_.tracks_) {
            if (track.pose) {
                track.capture(step_.records_[track.character].restarts);
            } else if (track.character != no_entry) {
                track.release();
            }
        }
    }

    /// For an entry that may have moved. `serial()` gives that of its node.
    template <class Serial>
    SLOTH_DETAIL_INLINE void record(Entry entry, const Reading<T, Axes>& now, Serial serial) const noexcept {
        Record<T>& own = step_.records_[entry];
        Mat4<T>& end = step_.ends_[entry];
        const Mat4<T> matrix = load_matrix(now.world.matrix);
        const bool is_usual = own.parent == now.parent && own.joint == no_joint && now.joint == no_joint &&
                              !own.restarts && !own.lost_parent && !own.has_extras && !now.extras;
        if (!is_usual || !differ(end, matrix)) [[unlikely]]
            return record_unusual(entry, now, serial());

        const std::uint32_t number = add_mover(entry, own);
        Mover& mover = step_.movers_[number];
        mover.ends_differ = true;
        mover.is_plain = Quad<T>::load(own.to.scale).xyz_positive();
        if (!same_bits(own.to, now.trs)) {
            mover.has_from = true;
            mover.is_plain &= Quad<T>::load(now.trs.scale).xyz_positive();
            step_.froms_[number] = std::exchange(own.to, now.trs);
        }
        if (own.to_signs.bits != now.world.signs.bits) own.to_signs = now.world.signs;
        end = matrix;
    }

    /// Settles what depends on entries that were recorded later.
    void finish() const noexcept {
        // An undecided entry has the same local and world matrix at both ends. It moves if its parent does.
        const EntrySet& undecided = step_.undecided_;
        step_.undecided_.for_each([&](Entry entry) {
            Entry top = entry;
            while (top != no_entry && undecided.contains(top)) top = step_[top].parent;
            const bool moves = step_.moves(top);
            for (; entry != top; entry = step_[entry].parent) {
                step_.undecided_.erase(entry);
                if (moves) set_motion(entry, step_.to(entry), step_.end(entry), false);
            }
        });
        step_.undecided_.clear();

        // A rejoining entry is attached to a joint, and it or the pose has jumped. It stays on the drawn
        // joint.
        step_.rejoining_.take_each([&](Entry entry) {
            if (!step_.moves(entry) && !moves_above(entry)) return;
            follow_start(entry);
            step_.for_each_below(entry, [&](Entry below) {
                follow_start(below);
                return true;
            });
        });
        step_.changed.insert_all(step_.animated);
    }

    /// For an intermediate that has no tracked node below it any more.
    void drop(Entry entry) const noexcept {
        const std::uint32_t track = step_[entry].track;
        if (track < tracks().size() && tracks()[track].character == entry) tracks()[track].release();
        stop(entry);
        release(entry);
    }

    // ---- Between captures

    void teleport(Entry entry) const noexcept { step_.records_[entry].restarts = true; }

    /// Whether a snap would leave the entry as it is.
    bool is_snapped(Entry entry, const Factor<T, Axes>& factor) const noexcept {
        if (step_.to(entry) != factor || top_of_snap(entry) != entry) return false;
        return step_.moves(entry) ? !is_in_world(entry) && step_.from(entry) == factor : !moves_above(entry);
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

    /// Gives an entry this local at both ends of the step, and takes its subtree along.
    void snap(Entry entry, const Factor<T, Axes>& factor) const noexcept {
        if (const Entry top = top_of_snap(entry); top != entry) {
            follow_start(top);
            step_.for_each_below(top, [&](Entry below) {
                if (!is_still_intermediate(below)) return false;
                follow_start(below);
                return true;
            });
        }
        stop(entry);
        set_local(entry, PackedTrs<T>::of(factor.trs), factor.extras);
        follow_both_ends(entry);
        step_.for_each_below(entry, [&](Entry below) {
            follow_both_ends(below);
            return true;
        });
    }

private:
    SLOTH_DETAIL_NOINLINE void record_unusual(Entry entry, const Reading<T, Axes>& now,
                                              std::uint32_t serial) const noexcept {
        Record<T>& own = step_.records_[entry];
        const Extras<T, Axes> extras = now.extras ? *now.extras : Extras<T, Axes>{};
        const Factor<T, Axes> from = step_.to(entry);
        const Frame<T> start = step_.end(entry);
        const bool hangs_alike = own.parent == now.parent && own.joint == now.joint && !own.lost_parent &&
                                 from.extras.mode == extras.mode;
        if (own.parent != now.parent) set_parent(entry, now.parent);
        own.lost_parent = false;
        own.joint = now.joint;
        set_local(entry, now.trs, extras);
        step_.ends_[entry] = load_matrix(now.world.matrix);
        own.to_signs = now.world.signs;

        const PoseTrack* const track = step_.track_above(entry);
        if (std::exchange(own.restarts, false)) {
            const bool is_teleport = std::exchange(step_.links_[entry].serial, serial) == serial;
            own.life = is_teleport ? own.life + 0x9E3779B8 : serial;
            if (is_teleport && track) step_.rejoining_.insert(entry);
            return note_change(entry);
        }
        if (hangs_alike && track && track->has_restarted()) step_.rejoining_.insert(entry);
        // Equal ends do not make it still: it may have undone what its parent did.
        const bool has_own_motion = from != step_.to(entry) || (track && track->moves(own.joint));
        if (differ(start.matrix, step_.ends_[entry]) || (hangs_alike && has_own_motion)) {
            set_motion(entry, from, start, !hangs_alike);
        } else if (hangs_alike) {
            step_.undecided_.insert(entry);
        }
    }

    /// Makes a still entry a mover that starts where it is now.
    SLOTH_DETAIL_INLINE std::uint32_t add_mover(Entry entry, const Record<T>& own) const noexcept {
        const std::uint32_t number = step_.mover_count_++;
        prefetch(step_.starts_.data(), number + 24);
        prefetch(step_.movers_.data(), number + 32);
        step_.mover_of_[entry] = number;
        step_.movers_[number] = {entry, own.parent, own.life, own.to_signs};
        step_.starts_[number] = step_.ends_[entry];
        if (!is_intermediate(entry)) step_.animated.insert(entry);
        return number;
    }

    /// Makes the entry a mover with this local and this world frame at the start.
    void set_motion(Entry entry, const Factor<T, Axes>& from, const Frame<T>& start,
                    bool in_world) const noexcept {
        const Record<T>& own = step_[entry];
        const std::uint32_t number = step_.moves(entry) ? step_.mover_of_[entry] : add_mover(entry, own);
        step_.starts_[number] = start.matrix;
        step_.froms_[number] = PackedTrs<T>::of(from.trs);
        Mover& mover = step_.movers_[number];
        mover.parent = in_world ? no_entry : own.parent;
        mover.from_signs = start.signs;
        mover.in_world = in_world;
        mover.has_from = step_.froms_[number] != own.to;
        mover.from_has_extras = from.extras != Extras<T, Axes>{};
        mover.ends_differ = differ(start.matrix, step_.ends_[entry]);
        mover.is_plain = !in_world && own.joint == no_joint && !own.has_extras && !mover.from_has_extras &&
                         Signs::of(from.trs.scale).bits == 0 && Signs::of(load(own.to.scale)).bits == 0;
        if (mover.from_has_extras) step_.extras_[entry][0] = from.extras;
    }

    /// Brings one entry to rest. The last mover takes its place.
    void stop(Entry entry) const noexcept {
        if (!step_.moves(entry)) return;
        const std::uint32_t number = step_.mover_of_[entry], last = --step_.mover_count_;
        step_.movers_[number] = step_.movers_[last];
        step_.starts_[number] = step_.starts_[last];
        step_.froms_[number] = step_.froms_[last];
        step_.mover_of_[step_.movers_[number].entry] = number;
        step_.mover_of_[entry] = no_index;
        if (!is_intermediate(entry)) step_.animated.erase(entry);
    }

    void set_local(Entry entry, const PackedTrs<T>& trs, const Extras<T, Axes>& extras) const noexcept {
        Record<T>& own = step_.records_[entry];
        own.to = trs;
        own.has_extras = extras != Extras<T, Axes>{};
        if (own.has_extras) step_.extras_[entry][1] = extras;
    }

    void set_parent(Entry entry, Entry parent) const noexcept {
        auto& links = step_.links_;
        EntryLinks& own = links[entry];
        if (const Entry old = std::exchange(step_.records_[entry].parent, parent); old != no_entry) {
            (own.previous == no_entry ? links[old].first_child : links[own.previous].next) = own.next;
            if (own.next != no_entry) links[own.next].previous = own.previous;
            if (is_intermediate(old)) step_.childless.insert(number_of(old));
        }
        own.previous = no_entry;
        own.next = parent == no_entry ? no_entry : std::exchange(links[parent].first_child, entry);
        if (own.next != no_entry) links[own.next].previous = entry;
    }

    void note_change(Entry entry) const noexcept {
        if (!is_intermediate(entry)) step_.changed.insert(entry);
    }

    bool is_in_world(Entry entry) const noexcept {
        return step_.moves(entry) && step_.movers_[step_.mover_of_[entry]].in_world;
    }

    /// Whether the entry's parent or its joint moves.
    bool moves_above(Entry entry) const noexcept {
        const PoseTrack* const track = step_.track_above(entry);
        return step_.moves(step_[entry].parent) || (track && track->moves(step_[entry].joint));
    }

    bool is_still_intermediate(Entry entry) const noexcept {
        return entry != no_entry && is_intermediate(entry) && !step_.moves(entry);
    }

    /// An intermediate that is new in this step stands still, even under a parent that moves. A snapped entry
    /// below it has to follow that parent, so the snap starts at the highest such intermediate.
    Entry top_of_snap(Entry entry) const noexcept {
        Entry top = entry;
        while (is_still_intermediate(step_[top].parent)) top = step_[top].parent;
        return top != entry && moves_above(top) ? top : entry;
    }

    /// `Extras::above` of a rigid entry, at the start of the step (0) or at its end (1).
    Quat<T> rotation_above(Entry entry, T end) const noexcept {
        const Entry first = step_[entry].parent;
        const Frame<T> frame =
            step_.through_joint(entry, end == 0 ? step_.start(first) : step_.end(first), end);
        if (const Decomposition<T, Axes> basis(frame.linear(), frame.signs);
            !frame.signs.has_zero() && !basis.is_singular())
            return glm::normalize(glm::quat_cast(basis.rotation));

        Quat<T> product = identity_rotation<T>();
        for (Entry parent = first; parent != no_entry; parent = step_[entry = parent].parent) {
            if (const PoseTrack* const track = step_.track_above(entry))
                product =
                    with_precision<T>(track->rotation(step_[entry].joint, static_cast<float>(end))) * product;
            const Factor<T, Axes> factor = end == 0 ? step_.from(parent) : step_.to(parent);
            product = glm::normalize(factor.trs.rotation * product);
            if (factor.extras.mode != Inherit::all) return factor.extras.above * product;
        }
        return product;
    }

    /// Computes the entry's world frame at the start of the step again, from its parent's.
    void follow_start(Entry entry) const noexcept {
        follow_start(entry, step_.from(entry), step_.start(entry));
    }

    void follow_start(Entry entry, Factor<T, Axes> from, const Frame<T>& old_start) const noexcept {
        note_change(entry);
        if (is_in_world(entry)) return set_motion(entry, from, old_start, true);
        const Factor<T, Axes> to = step_.to(entry);
        if (!moves_above(entry) && from.trs == to.trs && from.extras.shear == to.extras.shear)
            return stop(entry);
        if (from.extras.mode == Inherit::rigid) from.extras.above = rotation_above(entry, 0);
        const Frame<T> above = step_.through_joint(entry, step_.start(step_[entry].parent), 0);
        set_motion(entry, from, place_under(above, from), false);
    }

    void follow_both_ends(Entry entry) const noexcept {
        const Factor<T, Axes> from = step_.from(entry);
        const Frame<T> old_start = step_.start(entry);
        Factor<T, Axes> to = step_.to(entry);
        if (to.extras.mode == Inherit::rigid)
            step_.extras_[entry][1].above = to.extras.above = rotation_above(entry, 1);
        const Frame<T> end = place_under(step_.through_joint(entry, step_.end(step_[entry].parent), 1), to);
        step_.ends_[entry] = end.matrix;
        step_.records_[entry].to_signs = end.signs;
        follow_start(entry, from, old_start);
    }

    Step<T, Axes>& step_;
};

}  // namespace sloth::detail
