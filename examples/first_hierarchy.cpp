// A moon around a planet around a sun. Writes are cheap; the one read computes what it needs.
// Prints: the moon is at 6.0 1.0 -10.4

#include <cstdio>

#include <sloth/transform.hpp>

int main() {
    sloth::Transform<float> sun, planet, moon;
    sun.add_child(planet);
    planet.add_child(moon);
    planet.set_local_position({10, 0, 0});
    moon.set_local_position({2, 1, 0});

    sun.set_local_euler_degrees({0, 60, 0});

    const glm::vec3 at = moon.world_position();
    std::printf("the moon is at %.1f %.1f %.1f\n", at.x, at.y, at.z);

    // A member that can refuse says why, and changes nothing.
    const sloth::Status status = moon.add_child(sun);
    std::printf("%s\n", sloth::to_string(status));
    return status == sloth::Status::cycle ? 0 : 1;
}
