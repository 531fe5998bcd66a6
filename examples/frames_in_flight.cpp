// Three frames in flight, each with a buffer of its own. A change reaches each buffer once.
// Prints: uploads per frame: 1000 1000 1000 0 2 2 2 0

#include <array>
#include <cstdio>
#include <vector>

#include <sloth/change_tracker.hpp>

using Node = sloth::Transform<float>;

int main() {
    std::vector<Node> nodes(1000);
    Node& door = nodes[0];
    door.add_child(nodes[1]);

    std::array<std::vector<glm::mat4>, 3> buffers;  // Mapped GPU memory, in an engine.
    sloth::ChangeTracker<Node> tracker(buffers.size());
    for (Node& node : nodes) tracker.track(node);

    std::printf("uploads per frame:");
    for (std::size_t frame = 0; frame < 8; ++frame) {
        if (frame == 4) door.set_local_euler_degrees({0, 90, 0});

        const std::size_t channel = frame % buffers.size();
        std::vector<glm::mat4>& buffer = buffers[channel];
        buffer.resize(tracker.slot_count());
        int uploads = 0;
        tracker.drain(channel, [&](std::uint32_t slot, const Node& node) {
            buffer[slot] = node.world_matrix();
            ++uploads;
        });
        std::printf(" %d", uploads);
    }
    std::printf("\n");
}
