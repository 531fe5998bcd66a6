#include "rig/gltf/reader.hpp"

#include <utility>

#include <glm/gtc/type_ptr.hpp>

#include "rig/files.hpp"

namespace rig {
namespace gltf {

Model Reader::read() && {
    read_nodes();
    read_scene();
    for (const tinygltf::Animation& animation : document_.animations)
        model_.clips.push_back(read_clip(animation));
    const auto name_files = [&](const auto& list) {
        for (const auto& item : list) {
            if (const auto file = document_.file_at(item.uri)) model_.files.push_back(*file);
        }
    };
    name_files(document_.buffers);
    name_files(document_.images);
    report_omissions();
    return std::move(model_);
}

void Reader::report_omissions() {
    for (const auto& [cause, names] : lost_textures_) {
        const std::string others = names.size() > 1 ? concat(" (and ", names.size() - 1, " more)") : "";
        model_.warnings.insert(concat("drawing without the texture \"", names.begin()->substr(0, 200), '"',
                                      others, ", which ", cause));
    }
    for (const std::string& extension : document_.extensionsUsed) {
        if (is_left_out(extension))
            model_.warnings.insert(concat("the extension ", extension.substr(0, 200), " is not drawn"));
    }

    if (!model_.geometry.indices.empty()) return;
    model_.why_empty = "has no triangles in its default scene";
    if (document_.meshes.empty() && !document_.nodes.empty()) {
        model_.why_empty = concat("has no mesh, only a skeleton", model_.clips.empty() ? "" : " and clips",
                                  "; name the file with its mesh first, and then this one");
    }
}

void Reader::read_nodes() {
    const std::size_t count = document_.nodes.size();
    limits::check(count, limits::joints, "nodes");
    model_.parents.assign(count, -1);
    for (const tinygltf::Node& source : document_.nodes) {
        Node node;
        sloth::Status status = sloth::Status::ok;
        if (!source.translation.empty()) node.set_local_position(glm::make_vec3(source.translation.data()));
        if (!source.scale.empty()) node.set_local_scale(glm::make_vec3(source.scale.data()));
        if (!source.rotation.empty()) {
            const glm::vec4 xyzw = glm::make_vec4(source.rotation.data());
            status = node.set_local_rotation(glm::quat(xyzw.w, glm::vec3(xyzw)));
        }
        if (!source.matrix.empty())
            status = node.set_local_matrix(glm::mat4(glm::make_mat4(source.matrix.data())));
        require(status == sloth::Status::ok, "nodes[", model_.rest.size(),
                "] has an unusable rotation or matrix: ", to_string(status));
        if (glm::length(node.local_shear()) > 1e-3f)
            model_.warnings.insert("a node's matrix has shear, which glTF forbids; it is dropped");
        model_.rest.push_back(node.local_trs());
        model_.names.push_back(source.name);
    }

    // Building the tree once in sloth nodes finds the cycles.
    std::vector<Node> tree(count);
    for (std::size_t parent = 0; parent < count; ++parent) {
        for (const int child : document_.nodes[parent].children) {
            require(at(model_.parents, child) < 0, "nodes[", child, "] has two parents");
            require(tree[parent].add_child(at(tree, child)) == sloth::Status::ok, "nodes[", child,
                    "] is its own ancestor: the nodes form a cycle");
            at(model_.parents, child) = static_cast<std::int32_t>(parent);
        }
    }
}

void Reader::read_scene() {
    std::set<int> roots;
    if (document_.scenes.empty()) {
        for (int node = 0; node < std::ssize(document_.nodes); ++node) {
            if (at(model_.parents, node) < 0) roots.insert(node);
        }
    } else {
        const std::vector<int>& listed = at(document_.scenes, std::max(document_.defaultScene, 0)).nodes;
        roots.insert(listed.begin(), listed.end());
    }

    std::vector<std::pair<int, bool>> queue;
    for (const int root : roots) {
        require(at(model_.parents, root) < 0, "nodes[", root, "] is a root of the scene, but has a parent");
        queue.emplace_back(root, false);
    }
    for (std::size_t i = 0; i < queue.size(); ++i) {
        const auto [node, in_hand] = queue[i];
        const tinygltf::Node& source = at(document_.nodes, node);
        model_.scene.push_back(static_cast<std::uint32_t>(node));
        if (source.mesh >= 0) read_part(model_.scene.back(), in_hand);
        const bool holds = in_hand || lower_case(source.name).find("hand") != std::string::npos;
        for (const int child : source.children) queue.emplace_back(child, holds);
    }
}

const std::vector<std::uint32_t>& Reader::skin_joints(int skin) {
    std::vector<std::uint32_t>& joints = skins_[skin];
    if (!joints.empty()) return joints;

    const tinygltf::Skin& source = at(document_.skins, skin);
    require(!source.joints.empty(), "skins[", skin, "] has no joints");
    std::vector<glm::vec4> columns;
    if (source.inverseBindMatrices >= 0) {
        columns = read_vectors(source.inverseBindMatrices, {TINYGLTF_TYPE_MAT4});
        require(columns.size() >= 4 * source.joints.size(), "skins[", skin,
                "] has fewer inverse bind matrices than joints");
    }
    for (const int node : source.joints) {
        // The last row of an exported inverse often differs from (0, 0, 0, 1) by a rounding error.
        const std::size_t i = 4 * joints.size();
        const glm::mat4 inverse_bind =
            columns.empty()
                ? glm::mat4(1)
                : glm::mat4(glm::mat4x3(columns[i], columns[i + 1], columns[i + 2], columns[i + 3]));
        // Two skins share an entry if they give a node the same inverse bind matrix.
        auto known = entries_.find(node);
        if (known == entries_.end() || model_.inverse_binds[known->second] != inverse_bind) {
            known =
                entries_.insert_or_assign(node, static_cast<std::uint32_t>(model_.skin_joints.size())).first;
            model_.skin_joints.push_back(static_cast<std::uint32_t>(node));
            model_.inverse_binds.push_back(inverse_bind);
            limits::check(model_.skin_joints.size(), limits::joints, "joints");
        }
        joints.push_back(known->second);
    }
    return joints;
}

Clip Reader::read_clip(const tinygltf::Animation& animation) {
    static const std::map<std::string, Property> properties{
        {"translation", Property::position}, {"rotation", Property::rotation}, {"scale", Property::scale}};
    static const std::map<std::string, Interpolation> interpolations{{"STEP", Interpolation::step},
                                                                     {"LINEAR", Interpolation::linear},
                                                                     {"CUBICSPLINE", Interpolation::cubic}};

    const std::string name = concat("animations[", model_.clips.size(), ']');
    Clip clip{animation.name, 0, {}};
    for (const tinygltf::AnimationChannel& channel : animation.channels) {
        require(channel.sampler < std::ssize(animation.samplers), name, " has no sampler ", channel.sampler);
        if (channel.target_node < 0 || channel.target_path == "weights") continue;
        require(properties.contains(channel.target_path), name, " has the unknown path \"",
                channel.target_path, '"');
        const tinygltf::AnimationSampler& sampler = at(animation.samplers, channel.sampler);
        require(interpolations.contains(sampler.interpolation), name, " has the unknown interpolation \"",
                sampler.interpolation, '"');

        Track& track = clip.tracks.emplace_back();
        track.joint = static_cast<std::uint32_t>(channel.target_node);
        track.property = properties.at(channel.target_path);
        track.interpolation = interpolations.at(sampler.interpolation);
        for (const glm::vec4& time : read_vectors(sampler.input, {TINYGLTF_TYPE_SCALAR}))
            track.times.push_back(time.x);
        track.values = read_vectors(
            sampler.output, {track.property == Property::rotation ? TINYGLTF_TYPE_VEC4 : TINYGLTF_TYPE_VEC3});

        const std::size_t needed = track.times.size() * (track.interpolation == Interpolation::cubic ? 3 : 1);
        require(track.values.size() == needed, name, " has ", track.values.size(),
                " values where its key times need ", needed);
        require(std::ranges::is_sorted(track.times), name, " has key times that run backwards");
        clip.duration = std::max(clip.duration, track.times.back());
    }
    return clip;
}

}  // namespace gltf

Model parse_model(std::string_view bytes, const std::filesystem::path& folder) {
    gltf::Document document(bytes, folder);
    return gltf::Reader(document).read();
}

Model load_model(const std::filesystem::path& path) {
    try {
        Model model = parse_model(read_file(path, limits::bytes), path.parent_path());
        model.files.push_back(path);
        return model;
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        // A cause may quote the file, and a data URI runs to megabytes.
        refuse(printable(concat(path.string(), ": ", std::string_view(error.what()).substr(0, 300))));
    }
}

}  // namespace rig
