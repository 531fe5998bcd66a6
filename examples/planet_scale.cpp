// A world in double, drawn in float. Subtracting the camera first keeps millimetres at the Earth's distance.
// Prints: the wheel is 1.250 m from the camera, where in float it would be 0.000 m

#include <cstdio>

#include <sloth/transform.hpp>

int main() {
    sloth::Transform<double> planet, rover, wheel, camera;
    planet.set_local_position({1.496e11, 0, 0});
    planet.add_child(rover);
    rover.set_local_position({6.371e6, 0, 0});
    rover.add_child(wheel);
    rover.add_child(camera);
    wheel.set_local_position({1.25, 0, 0});

    // Draw with this model matrix, and a view matrix that only rotates.
    const glm::mat4 model = wheel.camera_relative_matrix(camera.world_position());
    const glm::mat4 view(glm::dmat3(camera.view_matrix()));

    const glm::vec3 rounded = glm::vec3(wheel.world_position()) - glm::vec3(camera.world_position());
    std::printf("the wheel is %.3f m from the camera, where in float it would be %.3f m\n",
                (view * model)[3].x, rounded.x);
}
