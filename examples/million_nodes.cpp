// A world of a million nodes, in which a frame uploads only what moved.
// Prints: uploads per frame: 1000000 0 1000 1
// Prints: the last house is at x = 999, y = 5

#include <cstdio>
#include <vector>

#include <sloth/hierarchy.hpp>

int main() {
    constexpr std::size_t villages = 1000, houses = 999;
    sloth::Hierarchy<float> world;
    world.reserve(villages * (1 + houses));

    // Children made just after their parent lie beside it in memory, and update fastest.
    sloth::NodeId village, house;
    for (std::size_t i = 0; i < villages; ++i) {
        village = world.create();
        world[village].set_local_position({i, 0, 0});
        for (std::size_t k = 0; k < houses; ++k) house = world.create(village);
    }

    std::vector<glm::mat4> buffer(world.slot_count());  // Mapped GPU memory, in an engine.
    std::printf("uploads per frame:");
    for (int frame = 0; frame < 4; ++frame) {
        if (frame == 2) world[village].translate({0, 4, 0});
        if (frame == 3) world[house].translate({0, 1, 0});

        int uploads = 0;
        world.drain(0, [&](std::uint32_t slot, const glm::mat4& matrix) {
            buffer[slot] = matrix;
            ++uploads;
        });
        std::printf(" %d", uploads);
    }
    const glm::vec4 last = buffer[house.slot()][3];
    std::printf("\nthe last house is at x = %.0f, y = %.0f\n", last.x, last.y);
}
