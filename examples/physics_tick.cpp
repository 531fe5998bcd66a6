// Physics at a fixed rate writes world poses back to the nodes; frames are drawn between the last two ticks.
// Prints: drawn at x = 0.0 0.0 0.5 1.0 1.5 50.0 50.0 50.0 50.5

#include <cstdio>
#include <vector>

#include <sloth/motion.hpp>

using Node = sloth::Transform<float>;

int main() {
    Node level, crate;
    level.set_local_scale({2, 2, 2});
    level.add_child(crate);

    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> history;
    const std::uint32_t slot = tracker.track(crate);
    history.capture(tracker);

    std::vector<glm::mat4> drawn(tracker.slot_count());  // The renderer's buffer.
    sloth::Trs<float> body;                              // The physics engine's own state, in world space.
    constexpr float tick = 1.0F / 32, frame_time = 1.0F / 64, speed = 32;
    float waiting = 0;

    std::printf("drawn at x =");
    for (int frame = 0, ticks = 0; frame < 9; ++frame) {
        for (waiting += frame_time; waiting >= tick; waiting -= tick) {
            body.position.x += speed * tick;
            if (++ticks == 3) {
                body.position.x = 50;
                history.teleport(tracker, crate);  // Or the crate would be seen flying there.
            }
            crate.set_world_pose(body.position, body.rotation);
            history.capture(tracker);
        }
        // First what is new or has stopped, then what is under way.
        history.drain(0, [&](std::uint32_t changed, const auto& motion) { drawn[changed] = motion.current; });
        history.interpolate_moving(
            waiting / tick, [&](std::uint32_t moving, const glm::mat4& matrix) { drawn[moving] = matrix; });
        std::printf(" %.1f", drawn[slot][3].x);
    }
    std::printf("\n");
}
