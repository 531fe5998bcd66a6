#include "shadows/scene/crowd.hpp"

#include <numeric>
#include <utility>

#include "rig/sculptor.hpp"
#include "rig/travel.hpp"

namespace shadows {
namespace {

constexpr float headway = 2, fade_seconds = 0.4f;
constexpr std::array wardrobe{0xe0523eu, 0x2f8fc7u, 0xf2b531u, 0x35a58bu, 0x8a63c9u, 0xf08233u, 0xe86f9du};

// This many matrices fit in the largest storage buffer that every Vulkan device supports.
constexpr std::size_t max_elements = 2'000'000;

Stance blend(const Stance& from, const Stance& to, float weight) {
    return {sloth::blend(from.fit, to.fit, weight), glm::mix(from.size, to.size, weight),
            glm::mix(from.speed, to.speed, weight), glm::mix(from.attention, to.attention, weight)};
}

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
      routes_(options.count),
      mode_(options.mode) {
    std::size_t elements = std::max(model.rest.size(), palette_size());
    for (const rig::Part& part : model.parts) elements += part.primitives.size();
    rig::require(elements * options.count <= max_elements, "allows --count ", max_elements / elements,
                 " at most: the limit is ", max_elements, " joints and primitives in all");

    std::iota(all_joints_.begin(), all_joints_.end(), 0);
    for (const Mode mode : app::modes) {
        auto& [characters, tracker, undrawn] = storages[mode];
        characters.reserve(size());
        while (characters.size() < size()) {
            Character& character = characters.emplace_back(model, spare_pose.skeleton(), mode);
            tracker.track(character.root);
            for (Attachment& attachment : character.attachments) tracker.track(attachment.node);
        }
        undrawn.resize(tracker.slot_count() + size() * palette_size());
    }
    stage.crowd_worlds.resize(storages[mode_].tracker.slot_count());
    stage.first_park_slot = static_cast<std::uint32_t>(stage.crowd_worlds.size() + size() * palette_size());
    assign_paths();
    add_batches(stage);
    start_clip(clip.value_or(model.clips.size()));
    stance_ = playing.back().stance;
}

void Crowd::assign_paths() {
    if (size() == 1) return;
    for (std::size_t first = 0; first < size(); ++path_count_) {
        const auto room = static_cast<std::size_t>(tau * paths::radius(path_count_) / headway);
        const std::size_t count = std::min(room, size() - first);
        for (std::size_t i = 0; i < count; ++i) {
            routes_[first + i].path = path_count_;
            routes_[first + i].angle =
                tau * (static_cast<float>(i) + 0.3f * scatter(first + i)) / static_cast<float>(count);
        }
        first += count;
    }
}

void Crowd::add_batches(Stage& stage) {
    const auto& [characters, tracker, undrawn] = storages[mode_];
    std::size_t attachment = 0;
    for (const rig::Part& part : model_.parts) {
        std::vector<Instance> instances;
        for (std::size_t i = 0; i < size(); ++i) {
            const Node& node = part.skinned ? characters[i].root : characters[i].attachments[attachment].node;
            instances.push_back({tracker.slot_of(node),
                                 static_cast<std::uint32_t>(tracker.slot_count() + i * palette_size()),
                                 rig::srgb(wardrobe[i % wardrobe.size()])});
        }
        if (!part.skinned) ++attachment;

        for (const rig::Primitive& primitive : part.primitives) {
            Batch batch{.primitive = primitive, .skinned = part.skinned, .on_joint = !part.skinned};
            rig::Bounds box;
            for (const rig::Vertex& vertex : model_.vertices_of(primitive))
                rig::grow(box, {vertex.position, vertex.position});
            if (part.skinned) {
                const glm::mat4 skin =
                    rig::vertex_matrix(model_, part, model_.vertices_of(primitive)[0], rest_matrices_);
                batch.mirrored_skin = Stage::mirrors(skin);
                box = sloth::transform_aabb(skin, box);
            }
            batch.centre = (box.min + box.max) / 2.f;
            stage.add(batch, instances);
        }
    }
}

Trs Crowd::place_of(std::size_t character) const {
    const Trs& fit = stance_.fit;
    if (path_count_ == 0) return fit;
    const Route& walker = routes_[character];
    const float radius = paths::radius(walker.path), direction = paths::direction(walker.path);
    const auto laps = static_cast<float>(glm::fract(metres_walked_ / (tau * radius)));
    const glm::quat heading = yaw(walker.angle + direction * tau * (laps + 0.25f));
    // The middle of the park is on the character's left or right, depending on the way it walks.
    return {heading * (fit.position - glm::vec3(direction * radius, 0, 0)), heading * fit.rotation,
            fit.scale};
}

void Crowd::toggle_props() {
    const std::vector<Attachment>& sample = storages[mode_].characters.front().attachments;
    const bool drop = !dropped_;
    for (std::size_t i = 0; i < sample.size(); ++i) {
        const rig::Part& part = *sample[i].part;
        if (!part.prop) continue;
        dropped_ = drop;
        gliding_ = fade_seconds;
        // A prop lands with the rotation that it has in the rest pose,
        // and with its lowest point on the ground.
        Node at_rest;
        at_rest.set_local_matrix(rest_matrices_[part.joint]);
        const float height =
            at_rest.local_position().y - rig::part_bounds(model_, part, rest_matrices_).min.y;
        for (std::size_t who = 0; who < size(); ++who) {
            for (Storage& storage : storages) storage.characters[who].set_held(i, !drop);
            const glm::vec3 from = storages[mode_].characters[who].attachments[i].from.position;
            const Trs landed{{from.x, height * scale_, from.z},
                             place_of(who).rotation * at_rest.local_rotation(),
                             at_rest.local_scale() * scale_};
            for (Storage& storage : storages)
                storage.characters[who].attachments[i].to = drop ? landed : Trs();
        }
    }
}

void Crowd::start_clip(std::size_t index) {
    clip_ = index % (model_.clips.size() + 1);
    const rig::Clip& next = clip_ < model_.clips.size() ? model_.clips[clip_] : rig::rest_pose;
    // In a crowd, the clip plays on the spot and the root moves along the path.
    // A single character plays the clip unchanged.
    const rig::Travel travel = path_count_ > 0 ? rig::find_travel(model_, next) : rig::Travel();
    rig::Sampler sampler(model_, next, travel);
    const auto [bounds, floor] = rig::survey(model_, sampler);

    const glm::vec2 velocity = travel.velocity;
    const glm::quat turn = yaw(velocity == glm::vec2(0) ? 0 : -std::atan2(velocity.x, velocity.y));
    const glm::vec3 centre = (bounds.min + bounds.max) / 2.f;
    const bool runs = next.duration > 0 && !frozen_time_;
    const bool moves_arm = model_.limbs && std::ranges::binary_search(sampler.joints(), model_.limbs->arm);
    const Stance stance{
        .fit = {turn * glm::vec3(centre.x, floor, centre.z) * -scale_, turn, glm::vec3(scale_)},
        .size = (bounds.max - bounds.min) * scale_,
        .speed = path_count_ > 0 ? speed_.value_or(runs ? glm::length(velocity) * scale_ : 0) : 0,
        .attention = runs && moves_arm ? 1.f : 0.f};
    playing.push_back({std::move(sampler), stance, std::vector<std::size_t>(size()), model_.rest});
}

void Crowd::advance(float seconds, bool running) {
    while (playing.size() > 1 && playing[1].weight == 1) playing.erase(playing.begin());
    stance_ = playing.front().stance;
    for (Playing& each : std::span(playing).subspan(1)) {
        each.age += seconds;
        each.weight = glm::smoothstep(0.f, fade_seconds, each.age);
        stance_ = blend(stance_, each.stance, each.weight);
    }
    if (running) {
        clock_ += seconds;
        metres_walked_ += seconds * stance_.speed;
    }
    changing_ = std::exchange(fresh_, false) || playing.size() > 1;
    moving_ = changing_ || (running && stance_.speed > 0);
    posing_ = moving_ || (running && clip().duration > 0 && !animated_joints().empty());
    if (gliding_ < 0) return;
    gliding_ -= seconds;
    for (Storage& storage : storages) {
        for (Character& character : storage.characters)
            character.glide(std::min(1 - gliding_ / fade_seconds, 1.f));
    }
}

float Crowd::time_of(const Playing& clip, std::size_t character) const {
    const rig::Clip& played = clip.sampler.clip();
    const double cycles = played.duration > 0 ? clock_ / played.duration + scatter(character) : 0;
    return rig::clamp_time(played, frozen_time_.value_or(glm::fract(cycles) * played.duration));
}

std::optional<Sighting> Crowd::notice(std::size_t character, const Trs& place, const Park& park) const {
    if (!model_.limbs || stance_.attention == 0) return std::nullopt;
    constexpr float sight = 2.5f, behind = -0.5f;
    // Butterflies fly further apart than a character can see,
    // so the IK weights reach zero before the target changes.
    const std::span<const glm::mat4> worlds = park.world.world_matrices();
    for (const sloth::NodeId body : park.flocks[static_cast<std::size_t>(routes_[character].path)].bodies) {
        const glm::vec3 offset = glm::vec3(worlds[body.slot()][3]) - place.position;
        const float distance = glm::length(glm::vec2(offset.x, offset.z));
        if (distance >= sight) continue;
        const glm::vec3 at = glm::conjugate(place.rotation) * offset / scale_;
        if (at.z <= behind) continue;
        const float look = stance_.attention * glm::smoothstep(behind, 0.f, at.z) *
                           (1 - glm::smoothstep(sight - 0.7f, sight, distance));
        const float reach =
            look * glm::smoothstep(0.1f, 0.5f, at.x) * (1 - glm::smoothstep(1.2f, 1.8f, distance));
        // The wrist stops short of the butterfly, to leave room for the claws.
        const glm::vec3 shoulder = rest_matrices_[model_.limbs->arm][3];
        const glm::vec3 wrist = glm::mix(shoulder, at, 0.7f), elbow = shoulder + glm::vec3(0.3f, -1, -0.5f);
        return Sighting{*model_.limbs, at, wrist, elbow, look, reach};
    }
    return std::nullopt;
}

void Crowd::set_mode(Mode mode) {
    mode_ = mode;
    fresh_ = true;
}

}  // namespace shadows
