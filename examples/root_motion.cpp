// Root motion: what a clip does to the root joint moves the character's node instead, through turns and
// loops.
// Prints: at (8.5858, 0.0000, 3.4142) with a yaw of 225 degrees

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <sloth/blending.hpp>
#include <sloth/transform.hpp>

using Trs = sloth::Trs<float>;

// Stands in for your sampler. One loop, from time 0 to 1, walks a quarter circle of radius 2 to the left.
// Of a real clip, take only the root's travel on the ground and its yaw, and leave the rest in the pose.
Trs sample_root(float time) {
    const glm::quat yaw = glm::angleAxis(glm::radians(90.0F) * time, glm::vec3(0, 1, 0));
    return {yaw * glm::vec3(2, 0, 0) - glm::vec3(2, 0, 0), yaw};
}

// The step is taken along the root's own axes, so it does not matter which way the character faces by now.
void follow(sloth::Transform<float>& character, const Trs& from, const Trs& to) {
    const Trs step = sloth::difference(from, to);
    character.translate(character.local_scale() * (glm::conjugate(from.rotation) * step.position),
                        sloth::Space::local);
    character.rotate(step.rotation, sloth::Space::local);
}

int main() {
    sloth::Transform<float> character;
    character.set_local_position({10, 0, 0});
    character.set_local_euler_degrees({0, 90, 0});

    float time = 0;
    for (const float frame_time : {0.75F, 0.75F}) {
        // A frame that passes the end of the clip is split there, or the character would jump back to its
        // start.
        for (float left = frame_time; left > 0;) {
            const float played = std::min(left, 1 - time);
            follow(character, sample_root(time), sample_root(time + played));
            time = std::fmod(time + played, 1.0F);
            left -= played;
        }
    }

    const glm::vec3 at = character.world_position();
    const float yaw = std::fmod(character.world_euler_degrees().y + 360, 360.0F);
    std::printf("at (%.4f, %.4f, %.4f) with a yaw of %.0f degrees\n", at.x, at.y, at.z, yaw);
}
