// Where the characters are, and what is drawn for each.

#include <numeric>

#include "rig/sculptor.hpp"
#include "rig/text.hpp"
#include "shadows/scene/crowd.hpp"

namespace shadows {
namespace {

constexpr float headway = 2;
constexpr std::array wardrobe{0xe0523eu, 0x2f8fc7u, 0xf2b531u, 0x35a58bu, 0x8a63c9u, 0xf08233u, 0xe86f9du};

// At 64 bytes a matrix, this fits the smallest storage buffer that Vulkan guarantees.
constexpr std::size_t max_elements = 2'000'000;

}  // namespace

Crowd::Crowd(const rig::Model& model, std::optional<std::size_t> clip, const app::Options& options,
             Stage& stage)
    : spare_pose(rig::make_skeleton(model)),
      model_(model),
      rest_matrices_(rig::model_matrices(model, rig::rest_pose, 0)),
      scale_(rig::fit_scale(model)),
      frozen_time_(options.time),
      speed_(options.speed),
      all_joints_(model.rest.size()),
      mode_(options.mode),
      clip_(clip.value_or(model.clips.size())) {
    rig::require(model.why_empty.empty(), model.why_empty);
    std::size_t elements = model.rest.size();
    for (const rig::Part& part : model.parts) {
        elements += part.primitives.size();
        skinned_ |= part.skinned;
    }
    rig::require(elements * options.count <= max_elements, "allows --count ", max_elements / elements,
                 " at most: the limit is ", max_elements, " joints and primitives in all");

    std::iota(all_joints_.begin(), all_joints_.end(), 0);
    characters.reserve(options.count);
    while (characters.size() < options.count) characters.emplace_back(model, spare_pose.skeleton(), mode_);
    assign_paths();
    add_batches(stage);
    stage.crowd_worlds.resize(stage.tracker.slot_count());
    start_clip();
    stance_ = playing.back().stance;
}

void Crowd::assign_paths() {
    if (characters.size() == 1) return;
    for (std::size_t first = 0; first < characters.size(); ++path_count_) {
        const auto room = static_cast<std::size_t>(tau * paths::radius(path_count_) / headway);
        const std::size_t count = std::min(room, characters.size() - first);
        for (std::size_t i = 0; i < count; ++i) {
            characters[first + i].path = path_count_;
            characters[first + i].angle =
                tau * (static_cast<float>(i) + 0.3f * scatter(first + i)) / static_cast<float>(count);
        }
        first += count;
    }
}

void Crowd::add_batches(Stage& stage) {
    std::size_t rider = 0;
    for (const rig::Part& part : model_.parts) {
        std::vector<Instance> instances;
        for (Character& character : characters) {
            const std::size_t i = instances.size();
            stage.tracker.track(character.root);
            Node& node = part.skinned ? character.root : character.riders[rider].node;
            instances.push_back({stage.tracker.track(node),
                                 static_cast<std::uint32_t>(i * model_.rest.size()),
                                 rig::srgb(wardrobe[i % wardrobe.size()])});
        }
        if (!part.skinned) ++rider;

        for (const rig::Primitive& primitive : part.primitives) {
            Batch batch{.primitive = primitive, .skinned = part.skinned, .on_joint = !part.skinned};
            const auto vertices =
                std::span(model_.geometry.vertices).subspan(primitive.first_vertex, primitive.vertex_count);
            rig::Bounds box;
            for (const rig::Vertex& vertex : vertices) box.add({vertex.position, vertex.position});
            batch.centre = (box.min + box.max) / 2.f;
            if (part.skinned) {
                const glm::mat4 skin = rig::vertex_matrix(model_, part, vertices.front(), rest_matrices_);
                batch.mirrored_skin = Stage::mirrors(skin);
                batch.centre = skin * glm::vec4(batch.centre, 1);
            }
            stage.add(batch, instances);
        }
    }
}

Trs Crowd::place_of(std::size_t character) const {
    const Trs& fit = stance_.fit;
    if (path_count_ == 0) return fit;
    const Character& walker = characters[character];
    const float radius = paths::radius(walker.path), direction = paths::direction(walker.path);
    const auto laps = static_cast<float>(glm::fract(metres_walked_ / (tau * radius)));
    const glm::quat heading = yaw(walker.angle + direction * tau * (laps + 0.25f));
    // The middle of the park lies to the left or the right.
    return {heading * (fit.position - glm::vec3(direction * radius, 0, 0)), heading * fit.rotation,
            fit.scale};
}

void Crowd::toggle_props() {
    const std::vector<Rider>& sample = characters.front().riders;
    const bool drop = !dropped_;
    for (std::size_t i = 0; i < sample.size(); ++i) {
        const rig::Part& part = *sample[i].part;
        if (!part.prop) continue;
        dropped_ = drop;
        // A prop lands turned as it is in the rest pose, with its lowest point on the ground.
        Node at_rest;
        at_rest.set_local_matrix(rest_matrices_[part.joint]);
        const float height =
            at_rest.local_position().y - rig::part_bounds(model_, part, rest_matrices_).min.y;
        for (std::size_t who = 0; who < characters.size(); ++who) {
            Rider& prop = characters[who].riders[i];
            characters[who].set_held(prop, !drop);
            const glm::vec3 from = prop.from.position;
            prop.to = !drop ? Trs()
                            : Trs{{from.x, height * scale_, from.z},
                                  place_of(who).rotation * at_rest.local_rotation(),
                                  at_rest.local_scale() * scale_};
        }
    }
}

}  // namespace shadows
