#include "shadows/scene/crowd.hpp"

#include "rig/sculptor.hpp"
#include "rig/text.hpp"

namespace shadows {
namespace {

constexpr float tau = glm::two_pi<float>();
constexpr float headway = 2.f;
constexpr std::array wardrobe{0xe0523eu, 0x2f8fc7u, 0xf2b531u, 0x35a58bu, 0x8a63c9u, 0xf08233u, 0xe86f9du};

// At 64 bytes a matrix, this fits the smallest storage buffer that Vulkan guarantees.
constexpr std::size_t max_elements = 2'000'000;

}  // namespace

Crowd::Crowd(const rig::Model& model, const Options& options, Stage& stage)
    : model_(model),
      skeleton_(rig::make_skeleton(model)),
      rest_matrices_(rig::model_matrices(model, rig::rest_pose, 0, rig::Mode::packed)),
      frozen_time_(options.time),
      mode_(options.mode),
      clip_(choose_clip(model, options.clip).value_or(model.clips.size())) {
    rig::require(!model.geometry.indices.empty(), "has no triangles in its default scene");
    std::size_t elements = model.rest.size();
    for (const rig::Part& part : model.parts) {
        elements += part.primitives.size();
        skinned_ |= part.skinned;
        if (!part.skinned) rigid_parts_.push_back(&part);
    }
    rig::require(elements * options.count <= max_elements, "allows --count ", max_elements / elements,
                 " at most: the limit is ", max_elements, " joints and primitives in all");

    survey_ = rig::survey(model, {model, clip()});
    travel_ = rig::find_travel(model, clip());
    scale_ = rig::fit_scale(model);

    characters_.resize(options.count);
    for (Character& character : characters_) character.rigid_parts.resize(rigid_parts_.size());
    assign_paths();
    add_batches(stage);
    build_puppets();
}

void Crowd::assign_paths() {
    if (characters_.size() == 1) return;
    for (std::size_t first = 0; first < characters_.size(); ++path_count_) {
        const auto room = static_cast<std::size_t>(tau * paths::radius(path_count_) / headway);
        const std::size_t count = std::min(room, characters_.size() - first);
        for (std::size_t i = 0; i < count; ++i) {
            characters_[first + i].path = path_count_;
            characters_[first + i].angle =
                tau * (static_cast<float>(i) + 0.3f * scatter(first + i)) / static_cast<float>(count);
        }
        first += count;
    }
}

void Crowd::add_batches(Stage& stage) {
    std::size_t rigid = 0;
    for (const rig::Part& part : model_.parts) {
        std::vector<Instance> instances;
        for (Character& character : characters_) {
            const std::size_t i = instances.size();
            Node& node = part.skinned ? character.root : character.rigid_parts[rigid].node;
            instances.push_back({stage.tracker.track(node),
                                 static_cast<std::uint32_t>(i * model_.rest.size()),
                                 rig::srgb(wardrobe[i % wardrobe.size()])});
        }
        if (!part.skinned) ++rigid;
        for (const rig::Primitive& primitive : part.primitives) {
            const rig::Vertex& vertex = model_.geometry.vertices[primitive.first_vertex];
            const bool mirrored =
                glm::determinant(glm::dmat3(rig::vertex_matrix(model_, part, vertex, rest_matrices_))) < 0;
            stage.add(
                {.primitive = primitive, .skinned = part.skinned, .mirrored_skin = part.skinned && mirrored},
                instances);
        }
    }
}

// Roots and rigid parts stay, with their slots; only the joints between them are replaced.
void Crowd::build_puppets() {
    std::uint64_t palette_index = 0;
    for (Character& character : characters_) {
        auto puppet = std::make_unique<rig::Puppet>(model_, skeleton_, mode_, character.root);
        for (std::size_t i = 0; i < rigid_parts_.size(); ++i) {
            if (dropped_ && rigid_parts_[i]->prop) continue;
            puppet->anchor(rigid_parts_[i]->joint).add_child(character.rigid_parts[i].node);
        }
        character.puppet = std::move(puppet);
        character.puppet->set_place(place_of(character));
        for (Node& joint : character.puppet->nodes()) {
            joint.set_user_data(palette_index++);
            if (skinned_) joint_tracker_.track(joint);
        }
        character.locals = model_.rest;
        character.uploaded_revision = {};
    }
    animated_ = rig::animated_joints(clip());
    posed_ = false;
}

Trs Crowd::place_of(const Character& character) const {
    Trs place{.scale = glm::vec3(scale_)};
    if (path_count_ > 0) {
        const float radius = paths::radius(character.path), direction = character.path % 2 == 0 ? 1 : -1;
        const float angle =
            character.angle + direction * static_cast<float>(std::fmod(metres_walked_ / radius, tau));
        const float stride_heading =
            travel_.velocity == glm::vec2(0) ? 0 : std::atan2(travel_.velocity.x, travel_.velocity.y);
        place.position = yaw(angle) * glm::vec3(0, 0, radius);
        place.rotation = yaw(angle + direction * tau / 4 - stride_heading);
    }
    const glm::vec3 centre = (survey_.bounds.min + survey_.bounds.max) / 2.f;
    place.position -= place.rotation * glm::vec3(centre.x, survey_.floor, centre.z) * scale_;
    return place;
}

void Crowd::animate(float seconds, Stats& stats) {
    const rig::Clip& playing = clip();
    const bool running = !paused && !frozen_time_ && playing.duration > 0;
    const bool walking = running && path_count_ > 0 && travel_.velocity != glm::vec2(0);
    const bool posing = running || !posed_;
    if (running) clock_ += seconds;
    if (walking) metres_walked_ += seconds * glm::length(travel_.velocity) * scale_;
    posed_ = true;

    for (std::size_t i = 0; posing && i < characters_.size(); ++i) {
        const double looped =
            playing.duration > 0 ? std::fmod(clock_ + scatter(i) * playing.duration, playing.duration) : 0;
        rig::sample(playing, rig::clamp_time(playing, frozen_time_.value_or(looped)), characters_[i].locals);
    }
    stats.lap(Phase::sampling);

    for (Character& character : characters_) {
        if (walking) character.puppet->set_place(place_of(character));
        if (posing) character.puppet->set_pose(character.locals, animated_);
        for (RigidPart& part : character.rigid_parts) part.advance(seconds);
        if (posing) character.puppet->resolve();
    }
    stats.lap(Phase::transforms);
}

std::size_t Crowd::upload_palettes(std::size_t channel, std::span<glm::mat3x4> palettes) {
    const std::size_t joints = model_.rest.size();
    std::size_t uploaded = 0;
    joint_tracker_.drain(channel, [&](std::uint32_t, const Node& joint) {
        const std::uint64_t index = joint.user_data();
        palettes[index] =
            glm::mat3x4(glm::transpose(joint.world_matrix() * model_.inverse_binds[index % joints]));
        ++uploaded;
    });
    if (mode_ != rig::Mode::packed || !skinned_) return uploaded;

    for (std::size_t i = 0; i < characters_.size(); ++i) {
        const sloth::Pose<float>& pose = characters_[i].puppet->pose();
        if (std::exchange(characters_[i].uploaded_revision[channel], pose.revision()) == pose.revision())
            continue;
        pose.write_palette(palettes.subspan(i * joints, joints));
        uploaded += joints;
    }
    return uploaded;
}

void Crowd::next_clip() {
    clip_ = (clip_ + 1) % (model_.clips.size() + 1);
    survey_ = rig::survey(model_, {model_, clip()});
    travel_ = rig::find_travel(model_, clip());
    build_puppets();
}

void Crowd::next_mode() {
    mode_ = rig::modes[(static_cast<std::size_t>(mode_) + 1) % rig::modes.size()];
    build_puppets();
}

void Crowd::toggle_props() {
    if (std::ranges::none_of(rigid_parts_, &rig::Part::prop)) return;
    dropped_ = !dropped_;
    for (std::size_t i = 0; i < rigid_parts_.size(); ++i) {
        const rig::Part& part = *rigid_parts_[i];
        if (!part.prop) continue;
        // A prop lands turned as it is in the rest pose, with its lowest point on the ground.
        Node at_rest;
        at_rest.set_local_matrix(rest_matrices_[part.joint]);
        const float height =
            at_rest.local_position().y - rig::part_bounds(model_, part, rest_matrices_).min.y;
        for (Character& character : characters_) {
            RigidPart& prop = character.rigid_parts[i];
            const glm::vec3 from = prop.node.world_position();
            const Trs landed{{from.x, height * scale_, from.z},
                             character.root.local_rotation() * at_rest.local_rotation(),
                             at_rest.local_scale() * scale_};
            if (dropped_) {
                prop.glide_to(nullptr, landed);
            } else {
                prop.glide_to(&character.puppet->anchor(part.joint), {});
            }
        }
    }
}

}  // namespace shadows
