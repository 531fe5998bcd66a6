// sloth starts no thread. Here oneTBB updates separate trees at once; they may even share a tracker.
// Prints: 1000 swords moved, the last to x = 999, y = 2

#include <cstdio>
#include <vector>

#include <tbb/parallel_for_each.h>
#include <sloth/sloth.hpp>

using Node = sloth::Transform<float>;

struct Character {
    Node body;
    sloth::Pose<float> pose;
    sloth::Socket<float> sword;
};

int main() {
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign(std::vector<std::int32_t>{-1, 0}) != sloth::Status::ok) return 1;

    sloth::ChangeTracker<Node> tracker;
    std::vector<Character> crowd(1000);
    for (Character& character : crowd) {
        character.pose = sloth::Pose<float>(skeleton);
        character.sword.attach(character.body, character.pose, 1);
        tracker.track(character.sword);
    }

    tbb::parallel_for_each(crowd, [&](Character& character) {
        character.body.set_local_position({&character - crowd.data(), 0, 0});
        character.pose.set_local(1, {.position = {0, 2, 0}});
        character.body.resolve_subtree();  // So that the computing is shared out too.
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
