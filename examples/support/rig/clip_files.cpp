// Gives a model the clips of another file: pairs the two files' nodes by name, and checks that they are one
// rig.

#include <map>
#include <utility>

#include "rig/measure.hpp"

namespace rig {
namespace clip_files {
namespace {

/// For each node of the clip file that the model has too, the model's node.
using Pairs = std::map<std::uint32_t, std::uint32_t>;
using Nodes = std::set<std::uint32_t>;
using Spelling = std::string (*)(const std::string&);

std::string as_written(const std::string& name) { return name; }

// Exporters drop or replace punctuation: "Rig:Hand.L" becomes "RigHandL" or "Rig_Hand_L".
std::string letters_only(const std::string& name) {
    std::string letters = words_of(name);
    std::erase(letters, ' ');
    return letters;
}

// They also drop the namespace, or number it: "Rig:Hips", "mixamorig1Hips" and "Hips" are one bone.
std::string without_namespace(const std::string& name) {
    constexpr std::string_view mixamo = "mixamorig";
    std::string letters = letters_only(name.substr(name.find_last_of(":|") + 1));
    if (letters.starts_with(mixamo)) letters.erase(0, letters.find_first_not_of("0123456789", mixamo.size()));
    return letters;
}

Pairs pair_nodes(const Model& model, const Model& file, const Nodes& animated, Spelling spell) {
    Pairs pairs;
    Nodes taken;
    // A mesh often has the name of its bone, so the nodes whose parents' names match too are paired first.
    for (const bool with_parent : {true, false}) {
        const auto key = [&](const Model& owner, std::uint32_t node) {
            const std::int32_t parent = with_parent ? owner.parents[node] : -1;
            return std::pair(spell(owner.names[node]),
                             parent < 0 ? "" : spell(owner.names[static_cast<std::size_t>(parent)]));
        };
        std::multimap<std::pair<std::string, std::string>, std::uint32_t> free;
        for (std::uint32_t node = 0; node < model.names.size(); ++node) {
            if (!taken.contains(node) && !spell(model.names[node]).empty())
                free.emplace(key(model, node), node);
        }
        const auto take = [&](std::uint32_t node) {
            const auto [first, end] = free.equal_range(key(file, node));
            if (first == end || !pairs.emplace(node, first->second).second) return;
            taken.insert(first->second);
            free.erase(first);
        };
        for (const std::uint32_t node : animated) take(node);
        for (std::uint32_t node = 0; node < file.names.size(); ++node) take(node);
    }
    return pairs;
}

// Uses the strictest spelling that pairs the most animated nodes.
Pairs best_pairs(const Model& model, const Model& file, const Nodes& animated) {
    const auto score = [&](const Pairs& pairs) {
        return std::ranges::count_if(animated, [&](std::uint32_t node) { return pairs.contains(node); });
    };
    Pairs best = pair_nodes(model, file, animated, as_written);
    for (const Spelling spell : {letters_only, without_namespace}) {
        Pairs looser = pair_nodes(model, file, animated, spell);
        if (score(looser) > score(best)) best = std::move(looser);
    }
    return best;
}

// The joints of the model's skins or, if it is made of rigid meshes, all the nodes of its scene.
Nodes bones_of(const Model& model) {
    const std::vector<std::uint32_t>& bones = model.skin_joints.empty() ? model.scene : model.skin_joints;
    return {bones.begin(), bones.end()};
}

std::string quote_name(const Model& model, std::uint32_t node) {
    if (node >= model.names.size() || model.names[node].empty()) return "a node without a name";
    return concat(std::quoted(model.names[node].substr(0, 100)));
}

// Throws if the two files name most bones differently. Returns a warning if they name many so.
//
// Spare nodes on one side are normal: clips animate IK targets, and a model has bones for its cape. Only
// spare nodes on both sides suggest one bone under two names.
std::optional<std::string> check_names(const Model& model, const Model& file, const Nodes& animated,
                                       const Pairs& pairs) {
    Nodes spare_nodes = animated, spare_bones = bones_of(model);
    std::size_t shared = 0;
    for (const auto& [node, bone] : pairs) {
        spare_nodes.erase(node);
        shared += spare_bones.erase(bone);
    }
    const std::size_t differing = std::min(spare_nodes.size(), spare_bones.size());
    const bool moves_something = spare_nodes.size() < animated.size();
    if (moves_something && 4 * differing <= shared) return std::nullopt;

    const std::string problem =
        concat("the model lacks ", spare_nodes.size(), " of the ", animated.size(),
               " nodes that its clips animate: they have ", quote_name(file, *spare_nodes.begin()),
               ", and the model has ", quote_name(model, spare_bones.empty() ? 0 : *spare_bones.begin()));
    require(moves_something && differing <= shared, problem, "; give the bones the same names");
    return problem;
}

// Each node's offsets from its parent: at rest, and at the start of each clip that moves it. A clip file's
// rest pose may be any frame, so its rotations prove nothing, and its hips may be anywhere.
std::vector<std::vector<glm::vec3>> offsets_in(const Model& file) {
    std::vector<std::vector<glm::vec3>> offsets;
    for (const Trs& rest : file.rest) offsets.push_back({rest.position});
    for (const Clip& clip : file.clips) {
        for (const Track& track : clip.tracks) {
            if (track.property == Property::position) offsets[track.joint].emplace_back(track.value_at(0));
        }
    }
    return offsets;
}

bool points_alike(glm::vec3 a, glm::vec3 b) {
    return glm::dot(a, b) > 0.7f * glm::length(a) * glm::length(b);
}

constexpr const char* retarget = "; retarget the clips to this model first";

// Throws if most bones differ in length by more than a factor of two, or a third of the skeleton's length
// points another way. Characters of different build on one rig stay within that.
void check_offsets(const Model& model, const Model& file, const Pairs& pairs) {
    const Nodes bones = bones_of(model);
    const auto offsets = offsets_in(file);
    float longest = 0;
    for (const std::uint32_t bone : bones)
        longest = std::max(longest, glm::length(model.rest[bone].position));

    std::vector<std::pair<float, std::uint32_t>> ratios;  // The file's length over the model's, and the node.
    std::pair<float, std::uint32_t> longest_turned;
    float all_length = 0, turned_length = 0;
    for (const auto& [node, bone] : pairs) {
        const glm::vec3 own = model.rest[bone].position;
        const float length = glm::length(own);
        const auto parent = pairs.find(static_cast<std::uint32_t>(file.parents[node]));
        if (parent == pairs.end() || std::cmp_not_equal(parent->second, model.parents[bone])) continue;
        if (!bones.contains(bone) || length <= 1e-3f * longest) continue;

        const auto misfit = [&](glm::vec3 offset) {
            return std::abs(std::log(glm::length(offset) / length));
        };
        const float ratio = glm::length(std::ranges::min(offsets[node], {}, misfit)) / length;
        if (ratio == 0) continue;  // The file does not say where this bone is.
        ratios.emplace_back(ratio, node);
        all_length += length;
        if (std::ranges::any_of(offsets[node], [&](glm::vec3 offset) { return points_alike(offset, own); }))
            continue;
        turned_length += length;
        longest_turned = std::max(longest_turned, {length, node});
    }
    if (ratios.empty()) return;

    // With an even count there are two medians, and one in range is enough.
    std::ranges::sort(ratios);
    const auto &low = ratios[(ratios.size() - 1) / 2], &high = ratios[ratios.size() / 2];
    const auto [ratio, node] = low.first > 2 ? low : high;
    require(low.first <= 2 && high.first >= 0.5f, "is for another rig: its bones, such as ",
            quote_name(file, node), ", are ", std::setprecision(3), ratio,
            " times as long as the model's; export both in the same units, or retarget the clips");
    require(3 * turned_length <= all_length, "is for another rig: its bones, such as ",
            quote_name(file, longest_turned.second), ", lie along other axes than the model's", retarget);
}

// Throws if the highest animated bone is in the same direction from its parent in both files, but under other
// axes. One exporter stands a Z-up rig upright by turning that parent, and another by turning the bone.
void check_top_bones(const Model& model, const Model& file, const Nodes& animated, const Pairs& pairs) {
    const std::vector<glm::mat4> in_model = matrices_of(model, model.rest),
                                 in_file = matrices_of(file, file.rest);
    const auto parent_axes = [](const Model& owner, const std::vector<glm::mat4>& matrices,
                                std::uint32_t node) {
        return owner.parents[node] < 0 ? glm::mat3(1)
                                       : glm::mat3(matrices[static_cast<std::size_t>(owner.parents[node])]);
    };
    const auto is_played = [&](std::int32_t node) {
        return animated.contains(static_cast<std::uint32_t>(node)) &&
               pairs.contains(static_cast<std::uint32_t>(node));
    };
    for (const auto& [node, bone] : pairs) {
        const glm::vec3 own = model.rest[bone].position, theirs = file.rest[node].position;
        if (!animated.contains(node) || points_alike(own, theirs)) continue;
        if (!points_alike(parent_axes(model, in_model, bone) * own,
                          parent_axes(file, in_file, node) * theirs))
            continue;
        // Under a played bone, the rest pose may be any frame.
        std::int32_t above = file.parents[node];
        while (above >= 0 && !is_played(above)) above = file.parents[static_cast<std::size_t>(above)];
        require(above >= 0, "is for another rig: the parent of ", quote_name(file, node),
                " has other axes than in the model", retarget);
    }
}

}  // namespace
}  // namespace clip_files

void add_clips(Model& model, const std::filesystem::path& path) {
    using namespace clip_files;
    Model file = load_model(path);
    Nodes animated;
    for (const Clip& clip : file.clips) {
        for (const Track& track : clip.tracks) animated.insert(track.joint);
    }
    const Pairs pairs = best_pairs(model, file, animated);
    try {
        require(!animated.empty(),
                "has no clip that moves a node; name the model first, and then the files with its clips");
        const std::optional<std::string> warning = check_names(model, file, animated, pairs);
        check_offsets(model, file, pairs);
        check_top_bones(model, file, animated, pairs);
        if (warning) model.warnings.insert(concat("with ", path.string(), ", ", *warning));
    } catch (const std::runtime_error& cause) {
        refuse(printable(concat(path.string(), ": ", cause.what())));
    }

    for (Clip& clip : file.clips) {
        std::erase_if(clip.tracks, [&](const Track& track) { return !pairs.contains(track.joint); });
        for (Track& track : clip.tracks) track.joint = pairs.at(track.joint);
        // Mixamo calls every clip "mixamo.com", so a file's only clip takes the file's name too.
        if (file.clips.size() == 1) clip.name = path.stem().string() + '|' + clip.name;
        model.clips.push_back(std::move(clip));
    }
    model.files.insert(model.files.end(), file.files.begin(), file.files.end());
}

}  // namespace rig
