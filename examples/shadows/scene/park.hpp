#pragma once

#include <algorithm>
#include <optional>

#include <sloth/hierarchy.hpp>

#include "app/camera.hpp"
#include "props/shapes.hpp"
#include "shadows/scene/stage.hpp"

namespace shadows {

/// The ground and the props on it, in one `sloth::Hierarchy`. Only the butterflies move, so each frame in
/// flight uploads the other props only once, however many there are.
class Park {
public:
    /// The butterflies above one path. They are children of one turning node, the hub.
    struct Flock {
        sloth::NodeId hub;
        float turn_rate = 0;
        std::vector<sloth::NodeId> bodies, wings;
    };

    /// Lays out `path_count` paths, or a clearing if that is 0, and adds the meshes to `geometry`. If
    /// `wanted` is given, it makes exactly that many props, by leaving some out or by filling the grass with
    /// tulips.
    Park(int path_count, std::optional<std::uint32_t> wanted, bool butterflies, rig::Geometry& geometry,
         Stage& stage)
        : stage_(stage), limit_(wanted.value_or(UINT32_MAX)) {
        rig::Sculptor clay(geometry);
        const rig::Primitive bush = props::bush(clay);
        const std::array origin{instance_of(ground_)};
        std::vector<glm::vec2> paved;
        if (butterflies) add_butterflies(path_count, clay);
        if (path_count == 0) {
            // No trees: the shadow map would have to cover them, and would be too coarse for a close-up.
            paved.emplace_back(0, clearing);
            plant(bush, clearing + 0.5f, 1.1f, 1.3f);
        } else {
            if (make_room()) stage.add({props::fountain(clay)}, origin);
            for (int path = 0; path < path_count; ++path) {
                paved.emplace_back(paths::radius(path) - half_path, paths::radius(path) + half_path);
                plant(bush, paths::radius(path) + paths::pitch / 2, 3.1f, 0);
            }
            const float tree_line = paths::radius(path_count);
            plant(props::tree(clay, props::leaves), tree_line, 5.5f, 1.3f);
            plant(props::tree(clay, props::blossom), tree_line + 0.7f, 12, 1.3f);
            plant(props::pine(clay), tree_line + 1.4f, 4.2f, 1.3f);
            radius = tree_line + 2.8f;
            height = 4.6f;
        }
        if (wanted) add_tulips(paved, clay);
        stage.add({.primitive = props::ground(geometry, paved), .casts_shadow = false}, origin);
        advance(0);
    }

    /// Turns the hubs, which carries the butterflies round, and flaps the wings.
    void advance(float seconds) {
        clock_ += seconds;
        const auto angle = [&](float rate) {
            return tau * static_cast<float>(glm::fract(clock_ * rate / tau));
        };
        for (const Flock& flock : flocks) {
            world[flock.hub].set_local_rotation(yaw(angle(flock.turn_rate)));
            for (std::size_t i = 0; i < flock.wings.size(); ++i) {
                const float lift = 0.45f + 0.6f * std::sin(angle(14) + tau * scatter(i / 2));
                const float roll = i % 2 == 0 ? lift : tau / 2 - lift;
                world[flock.wings[i]].set_local_rotation(glm::angleAxis(roll, glm::vec3(0, 0, 1)));
            }
        }
    }

    sloth::Hierarchy<float> world{2 * frames_in_flight};
    std::vector<Flock> flocks;  ///< One for each path, or none.
    std::uint32_t prop_count = 0;
    /// The size of an upright cylinder around everything that casts a shadow.
    float radius = clearing + 1, height = 1.8f;

private:
    static constexpr float half_path = 0.8f, clearing = 2.2f;

    bool make_room() { return prop_count < limit_ && ++prop_count > 0; }

    sloth::NodeId add_node(sloth::NodeId parent, const Trs& local) {
        const sloth::NodeId node = world.create(parent);
        world[node].set_local_trs(local);
        return node;
    }

    Instance instance_of(sloth::NodeId node, glm::vec3 tint = glm::vec3(1)) const {
        return {stage_.first_park_slot + node.slot(), 0, tint};
    }

    // Butterflies fly towards the walkers, and pass on the side of the arm without the lantern.
    void add_butterflies(int path_count, rig::Sculptor& clay) {
        std::vector<Instance> bodies, wings;
        for (int path = 0; path < std::max(path_count, 1); ++path) {
            const float circle = path_count == 0 ? 0.9f : paths::radius(path) - paths::direction(path) * 0.7f;
            Flock& flock = flocks.emplace_back();
            flock.hub = world.create(ground_);
            flock.turn_rate = (path_count == 0 ? 0.6f : -0.3f * paths::direction(path)) / circle;
            const int count = path_count == 0 ? 1 : std::min(path + 2, 4);
            for (int i = 0; i < count && make_room(); ++i) {
                const float angle = 0.9f + tau * (static_cast<float>(i) / static_cast<float>(count) +
                                                  scatter(flocks.size() - 1));
                const Trs local{yaw(angle) * glm::vec3(0, 1.45f, circle),
                                yaw(angle + glm::sign(flock.turn_rate) * tau / 4)};
                const sloth::NodeId body = flock.bodies.emplace_back(add_node(flock.hub, local));
                for (const sloth::NodeId wing : {world.create(body), world.create(body)})
                    wings.push_back(
                        instance_of(flock.wings.emplace_back(wing), props::bright(bodies.size())));
                bodies.push_back(instance_of(body));
            }
        }
        stage_.add({props::butterfly_body(clay)}, bodies);
        stage_.add({props::butterfly_wing(clay)}, wings);
    }

    // Plants copies of `shape` on a circle, varied in size and rotation. It leaves a gap of `opening` radians
    // on each side of where the camera starts.
    void plant(const rig::Primitive& shape, float circle, float spacing, float opening) {
        const float arc = tau - 2 * opening;
        const auto count = static_cast<int>(arc * circle / spacing);
        std::vector<Instance> instances;
        for (int i = 0; i < count && make_room(); ++i) {
            const float chance = scatter(prop_count);
            const float angle =
                app::Camera::first_yaw + opening +
                arc * (static_cast<float>(i) + 0.25f + chance / 2) / static_cast<float>(count);
            const Trs local{yaw(angle) * glm::vec3(0, 0, circle), yaw(40 * chance),
                            glm::vec3(0.85f + 0.35f * chance)};
            const glm::vec3 tint =
                glm::mix(glm::vec3(0.85f, 0.9f, 0.95f), glm::vec3(1.2f, 1.1f, 0.9f), chance);
            instances.push_back(instance_of(add_node(ground_, local), tint));
        }
        stage_.add({shape}, instances);
    }

    // The tulips follow a sunflower's spiral, which spreads them evenly outwards from the fountain,
    // twelve to a square metre.
    void add_tulips(std::span<const glm::vec2> paved, rig::Sculptor& clay) {
        std::vector<Instance> instances;
        for (std::size_t i = 120; prop_count < limit_; ++i) {
            const float circle = std::sqrt(static_cast<float>(i) / (6 * tau));
            const auto covers = [&](glm::vec2 ring) {
                return circle > ring.x - 0.15f && circle < ring.y + 0.15f;
            };
            if (std::ranges::any_of(paved, covers) || !make_room()) continue;
            const glm::quat turn = yaw(tau * scatter(i));
            const Trs local{turn * glm::vec3(0, 0, circle), turn, glm::vec3(0.7f + 0.4f * scatter(i * i))};
            const auto bed = static_cast<std::size_t>(circle / paths::pitch + 0.8f);
            instances.push_back(instance_of(add_node(ground_, local), props::bright(bed)));
        }
        // Tulips cast no shadow, since most of them are outside the shadow map.
        for (const rig::Primitive& shape : props::tulip(clay))
            stage_.add({.primitive = shape, .casts_shadow = false}, instances);
    }

    Stage& stage_;
    const std::uint32_t limit_;
    sloth::NodeId ground_ = world.create();
    double clock_ = 0;
};

}  // namespace shadows
