// A replica is a second Hierarchy that follows the first through messages, as a client follows its server.
// A message holds only the nodes that were written. It names them by slot, because the ids differ.
// Prints: nodes sent: 1001 at first, 1 when their parent moves, 1 when a child is reordered, 0 when idle
// Prints: after random edits, the replica was the same in 500 of 500 ticks

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <random>
#include <span>
#include <unordered_set>
#include <vector>

#include <sloth/hierarchy.hpp>

using World = sloth::Hierarchy<float>;
using Node = sloth::ConstNodeRef<float>;
using sloth::Keep, sloth::NodeId, sloth::Status;

/// Every message must arrive, and in order. save_file.cpp shows how to turn such values into bytes, and how
/// to check what comes from outside: above all, set a limit on slots.
struct Message {
    struct Written {
        std::uint32_t slot, parent, next_sibling, joint;
        sloth::LocalValues<float> values;
    };
    struct Posed {
        std::uint32_t slot;
        std::optional<sloth::Pose<float>> pose;  ///< A game would rather send a clip and a time.
    };
    std::vector<std::uint32_t> destroyed;
    std::vector<Written> written;  ///< A node comes after its next sibling, if that is here too.
    std::vector<Posed> posed;
};

/// Give each replica a channel of its own. `drain_local` does not report a change to a pose, so `animated`
/// lists the nodes whose pose is new, changed or removed.
Message send(World& world, std::size_t channel, std::span<const NodeId> animated) {
    Message message;
    std::unordered_set<NodeId> written;
    world.drain_local(
        channel, [&](std::uint32_t slot) { written.insert(world.id_at(slot)); },
        [&](std::uint32_t slot) { message.destroyed.push_back(slot); });

    // Each run of written siblings goes from last to first, so the replica can put each before the next.
    for (const NodeId last : written) {
        if (written.contains(world[last].next_sibling())) continue;
        for (Node node = world[last]; written.contains(node); node = world[node.previous_sibling()])
            message.written.push_back({node.slot(), node.parent().slot(), node.next_sibling().slot(),
                                       node.joint(), node.local_values()});
    }
    for (const NodeId id : animated) {
        const sloth::Pose<float>* const pose = world[id].pose();
        if (world.contains(id))
            message.posed.push_back({id.slot(), pose ? std::optional(*pose) : std::nullopt});
    }
    return message;
}

/// False if the message does not fit the replica. Then clear the replica, and call `mark_all` on the sender.
bool receive(const Message& message, World& replica) {
    const auto at = [&](std::uint32_t slot) { return replica[replica.id_at(slot)]; };
    for (const std::uint32_t slot : message.destroyed) replica.destroy(at(slot));

    // All written nodes leave their parents first. Otherwise a parent and a child that have swapped places
    // would form a cycle.
    for (const Message::Written& each : message.written) {
        if (!replica.id_at(each.slot)) replica.create_at(each.slot);
        at(each.slot).set_parent({}, Keep::local);
    }
    for (const auto& [slot, pose] : message.posed) {
        if (pose) {
            at(slot).add_pose(*pose);
        } else {
            at(slot).remove_pose();
        }
    }
    return std::ranges::all_of(message.written, [&](const Message::Written& each) {
        const auto node = at(each.slot), parent = at(each.parent);
        const Status linked = each.joint == sloth::no_joint ? node.set_parent(parent, Keep::local)
                                                            : node.attach(parent, each.joint);
        return linked == Status::ok && parent.slot() == each.parent &&
               node.place_before(at(each.next_sibling)) == Status::ok &&
               node.set_local_values(each.values) == Status::ok;
    });
}

// ---- The rest tries it out.

bool is_same(const World& a, const World& b) {
    const auto links = [](const Node& node) {
        return std::vector{node.slot(), node.parent().slot(), node.next_sibling().slot(), node.joint()};
    };
    for (std::uint32_t slot = 0; slot < std::max(a.slot_count(), b.slot_count()); ++slot) {
        const Node x = a[a.id_at(slot)], y = b[b.id_at(slot)];
        if (links(x) != links(y) || x.local_state() != y.local_state() || !x.pose() != !y.pose())
            return false;
        if (x.world_matrix() != y.world_matrix()) return false;
    }
    return true;
}

bool count_what_is_sent() {
    World world, replica;
    bool follows = true;
    const auto tick = [&] {
        const Message message = send(world, 0, {});
        follows = follows && receive(message, replica) && is_same(world, replica);
        return message.written.size();
    };
    const NodeId parent = world.create();
    for (int i = 0; i < 1000; ++i) world.create(parent);
    const std::size_t at_first = tick();
    world[parent].set_local_position({1, 0, 0});
    const std::size_t moved = tick();
    world[world.id_at(700)].set_sibling_index(5);
    const std::size_t reordered = tick();
    std::printf(
        "nodes sent: %zu at first, %zu when their parent moves, %zu when a child is reordered, %zu when "
        "idle\n",
        at_first, moved, reordered, tick());
    return follows;
}

int main() {
    sloth::Skeleton<float> skeleton;
    if (!count_what_is_sent() || skeleton.assign({-1, 0, 1}) != Status::ok) return 1;

    World world, replica;
    std::minstd_rand random;
    const auto below = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); };
    constexpr int ticks = 500;
    int same = 0;
    for (int tick = 0; tick < ticks; ++tick) {
        std::vector<NodeId> animated;
        for (int edit = 0; edit < 12; ++edit) {
            // A free slot gives no node. sloth refuses such an edit, as it does a cycle.
            const auto node = world[world.id_at(below(16))], other = world[world.id_at(below(16))];
            const glm::vec3 numbers(glm::uvec3{below(5), below(5), below(5)});
            switch (below(10)) {
            case 0: world.destroy(node); break;
            case 1: node.set_parent(other, Keep::world); break;
            case 2: node.set_sibling_index(below(3)); break;
            case 3: node.set_local_trs({.position = numbers, .scale = numbers / 4.0F + 0.5F}); break;
            case 4: node.set_local_euler_degrees(numbers * 100.0F); break;
            case 5: node.attach(other, below(3)); break;
            case 6: node.remove_pose(), animated.push_back(node); break;
            case 7:
                if (auto* pose = node.add_pose(sloth::Pose(skeleton))) pose->set_local_position(1, numbers);
                animated.push_back(node);
                break;
            default: world.create_at(below(16), other);
            }
        }
        same += receive(send(world, 0, animated), replica) && is_same(world, replica) ? 1 : 0;
    }
    std::printf("after random edits, the replica was the same in %d of %d ticks\n", same, ticks);
}
