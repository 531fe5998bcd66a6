// A character swings its arm at a fixed tick. Frames in between keep the sword in the hand.
// Prints: sword at (1.00, 0.00), hand at (1.00, 0.00), a tick ago (1.00, 0.00)
// Prints: sword at (1.21, 0.71), hand at (1.21, 0.71), a tick ago (1.00, 0.00)
// Prints: sword at (1.00, 1.00), hand at (1.00, 1.00), a tick ago (1.00, 1.00)
// Prints: sword at (0.79, 0.71), hand at (0.79, 0.71), a tick ago (1.00, 1.00)

#include <array>
#include <cstdio>

#include <sloth/motion.hpp>
#include <sloth/socket.hpp>

using Node = sloth::Transform<float>;

int main() {
    enum Joint { shoulder, hand };
    const std::array<std::int32_t, 2> parents = {-1, shoulder};
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign(parents) != sloth::Status::ok) return 1;
    sloth::Pose<float> pose(skeleton);
    pose.set_local_position(hand, {1, 0, 0});

    Node character, sword;
    sloth::Socket<float> grip;
    grip.attach(character, pose, hand);
    grip.add_child(sword);

    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> history;
    tracker.track(character);
    tracker.track(sword);
    const auto end_tick = [&] {
        pose.capture();
        history.capture(tracker);
    };
    end_tick();

    constexpr float tick = 1.0F / 32, frame_time = 1.0F / 64;
    float waiting = frame_time;
    for (int frame = 0; frame < 4; ++frame) {
        for (waiting += frame_time; waiting >= tick; waiting -= tick) {
            character.translate({1, 0, 0});
            const glm::quat swing = glm::angleAxis(glm::radians(90.0F), glm::vec3(0, 0, 1));
            pose.set_local_rotation(shoulder, swing * pose.local(shoulder).rotation);
            end_tick();
        }

        // What the skinning shader gets. Alpha 0 is the tick before, for motion vectors over one tick.
        const float alpha = waiting / tick;
        std::array<glm::mat4, 2> palette{}, previous_palette{};
        pose.write_palette(palette, alpha);
        pose.write_palette(previous_palette, 0);
        const glm::vec4 skin = history.interpolate(tracker, character, alpha) * palette[hand][3];
        const glm::vec4 before = history.interpolate(tracker, character, 0) * previous_palette[hand][3];

        const glm::vec4 held = history.interpolate(tracker, sword, alpha)[3];
        std::printf("sword at (%.2f, %.2f), hand at (%.2f, %.2f), a tick ago (%.2f, %.2f)\n", held.x, held.y,
                    skin.x, skin.y, before.x, before.y);
    }
}
