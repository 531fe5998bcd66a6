// sloth starts no thread. Here oneTBB updates separate trees at once; they may even share a tracker.
// Prints: 1000 swords moved, the last to x = 999, y = 2

#include <cstdio>
#include <vector>

#include <tbb/parallel_for_each.h>
#include <sloth/sloth.hpp>

using Node = sloth::Transform<float>;

struct Knight {
    sloth::Character<float> body;
    Node sword;
};

int main() {
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign(std::vector<std::int32_t>{-1, 0}) != sloth::Status::ok) return 1;

    sloth::ChangeTracker<Node> tracker;
    std::vector<Knight> crowd(1000);
    for (Knight& knight : crowd) {
        knight.body.pose() = sloth::Pose<float>(skeleton);
        knight.sword.attach(knight.body, 1);
        tracker.track(knight.sword);
    }

    tbb::parallel_for_each(crowd, [&](Knight& knight) {
        knight.body.set_local_position({&knight - crowd.data(), 0, 0});
        knight.body.pose().set_local(1, {.position = {0, 2, 0}});
        knight.body.resolve_subtree();  // So that the computing is shared out too.
    });

    // Draining needs the tracker alone, so it comes after the join.
    int moved = 0;
    glm::vec3 last(0);
    tracker.drain(0, [&](std::uint32_t, const Node& sword) {
        last = sword.world_position();
        ++moved;
    });
    std::printf("%d swords moved, the last to x = %.0f, y = %.0f\n", moved, last.x, last.y);
}
