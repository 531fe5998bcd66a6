// A whole Hierarchy goes to a file and comes back bit for bit: slots, sibling order, locals, poses and
// attachments. A file that cannot be loaded gets a message, and leaves the world as it was.
// Prints: loaded: 6 nodes, the same bit for bit, and the sword in slot 3 follows the hand
// Prints: cut at every length: 0 accepted; the last says: the file is cut short
// Prints: every bit flipped: 0 accepted; the last says: the file is damaged: its checksum is wrong
// Prints: forged, with a right checksum:
// Prints:   a slot is beyond the limit
// Prints:   a slot is used twice
// Prints:   a parent is missing, or comes after its child
// Prints:   a node is attached to a joint that does not exist
// Prints:   a skeleton is unknown, or has another number of joints
// Prints:   a number is not finite
// Prints:   bad enumerator: pass an Inherit, Keep, Space, EulerOrder or EulerUnit that exists
// Prints:   the file ends inside a node
// Prints: after all of these the world is as it was

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <sloth/hierarchy.hpp>

using World = sloth::Hierarchy<float>;
using Node = sloth::ConstNodeRef<float>;
using sloth::NodeId, sloth::Status;

/// Skeletons are assets of the game. The file names one by its place in this list.
using Skeletons = std::span<const sloth::Skeleton<float>>;

// ---- The format is little-endian words of 32 bits: the tag, the checksum, the length in bytes, and then a
// record for each node. The records go depth first, which keeps the order of siblings.

constexpr std::string_view tag = "SCN1";
constexpr std::size_t checksum_at = 4, length_at = 8, header_size = 12;
constexpr std::uint32_t no_skeleton = 0xFFFFFFFF;

/// The most slots that this game uses. A slot costs memory even while it is free, so without a limit a small
/// file could ask for gigabytes.
constexpr std::uint32_t slot_limit = 100'000;

/// One node. In the file, the locals of each of its joints follow.
struct Record {
    std::uint32_t slot = 0, parent = sloth::no_slot, joint = sloth::no_joint;
    std::uint32_t skeleton = no_skeleton, joint_count = 0;
    sloth::LocalValues<float> values;
};

/// Saving and loading go through the same lists of fields. GLM's settings change the order within a quat.
void each_field(sloth::Trs<float>& trs, auto&& visit) {
    auto& [p, q, s] = trs;
    for (float* number : {&p.x, &p.y, &p.z, &q.x, &q.y, &q.z, &q.w, &s.x, &s.y, &s.z}) visit(*number);
}
void each_field(Record& record, auto&& visit) {
    auto& [slot, parent, joint, skeleton, joint_count, values] = record;
    auto& [trs, shear, inherit, euler, order, unit] = values;
    for (std::uint32_t* number : {&slot, &parent, &joint, &skeleton, &joint_count}) visit(*number);
    each_field(trs, visit);
    for (float* number : {&shear.x, &shear.y, &shear.z, &euler.x, &euler.y, &euler.z}) visit(*number);
    visit(inherit), visit(order), visit(unit);
}

void put_word(std::string& file, std::size_t at, std::uint32_t word) {
    file.resize(std::max(file.size(), at + 4));
    for (std::size_t i = 0; i < 4; ++i) file[at + i] = static_cast<char>(word >> 8 * i);
}
std::uint32_t word_at(std::string_view file, std::size_t at) {
    std::uint32_t word = 0;
    for (std::size_t i = 4; i-- > 0;) word = word << 8 | static_cast<unsigned char>(file[at + i]);
    return word;
}

/// FNV-1a of all that follows the checksum. Most damage leaves numbers that look valid, so only a checksum
/// can find it.
std::uint32_t checksum(std::string_view file) {
    std::uint32_t sum = 2166136261;
    for (const char byte : file.substr(length_at)) sum = (sum ^ static_cast<unsigned char>(byte)) * 16777619;
    return sum;
}
void complete_header(std::string& file) {
    put_word(file, length_at, static_cast<std::uint32_t>(file.size()));
    put_word(file, checksum_at, checksum(file));
}

/// Gives no file if `load` could not read it: for a slot beyond the limit, or a skeleton that is not listed.
std::optional<std::string> save(const World& world, Skeletons skeletons) {
    std::string file(tag);
    file.resize(header_size);
    const auto write = [&](auto field) { put_word(file, file.size(), std::bit_cast<std::uint32_t>(field)); };
    const auto write_node = [&](const Node& node) {
        Record record{node.slot(), node.parent().slot(), node.joint(), no_skeleton, 0, node.local_values()};
        std::span<const sloth::Trs<float>> joints;
        if (const sloth::Pose<float>* pose = node.pose()) {
            // A pose shares its skeleton's data, so an address tells which skeleton that is.
            const auto data_of = [](const sloth::Skeleton<float>& each) { return each.parents().data(); };
            const auto found = std::ranges::find(skeletons, data_of(pose->skeleton()), data_of);
            if (found == skeletons.end()) return false;
            joints = pose->locals();
            record.skeleton = static_cast<std::uint32_t>(found - skeletons.begin());
            record.joint_count = static_cast<std::uint32_t>(joints.size());
        }
        each_field(record, write);
        for (sloth::Trs<float> joint : joints) each_field(joint, write);
        return node.slot() < slot_limit;
    };
    for (const Node root : world.roots())
        if (!write_node(root) || !std::ranges::all_of(root.descendants(), write_node)) return std::nullopt;
    complete_header(file);
    return file;
}

/// Takes fields from the front of `rest`. It stores only finite numbers, and keeps its first error.
struct Reader {
    std::string_view rest;
    const char* error = nullptr;

    template <class Field>
    void operator()(Field& field) {
        if (!error && rest.size() < 4) error = "the file ends inside a node";
        if (error) return;
        const std::uint32_t word = word_at(rest, 0);
        rest.remove_prefix(4);
        if (std::floating_point<Field> && !std::isfinite(std::bit_cast<float>(word))) {
            error = "a number is not finite";
        } else {
            field = std::bit_cast<Field>(word);
        }
    }
};

const char* error_of(Status status) { return status == Status::ok ? nullptr : sloth::to_string(status); }

const char* load_node(Reader& read, Skeletons skeletons, World& world) {
    Record record;
    each_field(record, read);
    if (read.error) return read.error;
    if (record.slot >= slot_limit) return "a slot is beyond the limit";
    const NodeId parent = world.id_at(record.parent);
    if (!parent && record.parent != sloth::no_slot) return "a parent is missing, or comes after its child";
    const auto node = world[world.create_at(record.slot, parent)];
    if (!node.id()) return "a slot is used twice";
    if (record.joint != sloth::no_joint && node.attach(parent, record.joint) != Status::ok)
        return "a node is attached to a joint that does not exist";
    if (const char* error = error_of(node.set_local_values(record.values))) return error;
    if (record.skeleton == no_skeleton) return nullptr;

    if (record.skeleton >= skeletons.size() || skeletons[record.skeleton].size() != record.joint_count)
        return "a skeleton is unknown, or has another number of joints";
    std::vector<sloth::Trs<float>> joints(record.joint_count);
    for (sloth::Trs<float>& joint : joints) each_field(joint, read);
    if (read.error) return read.error;
    return error_of(node.add_pose(sloth::Pose(skeletons[record.skeleton]))->set_locals(joints));
}

/// Gives null and replaces `world`, or says what is wrong with the file. The new nodes have new ids.
const char* load(std::string_view file, Skeletons skeletons, World& world) {
    if (file.size() < header_size) return "the file is cut short";
    if (!file.starts_with(tag)) return "the file is no saved world, or is of another version";
    if (file.size() < word_at(file, length_at)) return "the file is cut short";
    if (checksum(file) != word_at(file, checksum_at)) return "the file is damaged: its checksum is wrong";
    World loaded;
    for (Reader read{file.substr(header_size)}; !read.rest.empty();)
        if (const char* error = load_node(read, skeletons, loaded)) return error;
    world = std::move(loaded);
    return nullptr;
}

// ---- The rest tries it out.

constexpr std::uint32_t knight_slot = 40, sword_slot = 3, hand = 1;

/// The level has gaps between slots, a parent in a higher slot than its child, shear, a mirror and typed
/// angles.
World make_level(const sloth::Skeleton<float>& skeleton) {
    World world;
    const auto platform = world[world.create_at(7)], knight = world[world.create_at(knight_slot, platform)];
    const auto sword = world[world.create_at(sword_slot)], label = world[world.create(knight)];
    const auto crate = world[world.create()], ghost = world[world.create_at(50)];
    platform.set_local_scale({4, 1, -2});
    knight.set_local_euler_degrees({0, 390, 0});
    knight.add_pose(sloth::Pose(skeleton))->set_local(hand, {{0.1F, 1, 0}, glm::quat(glm::vec3(1, 2, 3))});
    sword.attach(knight, hand);
    sword.place_before(label);
    label.set_inherit(sloth::Inherit::position, sloth::Keep::local);
    crate.set_local_euler_degrees({10, 20, 30});
    crate.set_parent(platform, sloth::Keep::world);
    ghost.set_local_scale(glm::vec3(0));
    return world;
}

bool is_same(const World& a, const World& b) {
    const auto links = [](const Node& node) {
        return std::vector{node.slot(), node.parent().slot(), node.next_sibling().slot(), node.joint()};
    };
    for (std::uint32_t slot = 0; slot < std::max(a.slot_count(), b.slot_count()); ++slot) {
        const Node x = a[a.id_at(slot)], y = b[b.id_at(slot)];
        if (links(x) != links(y) || x.local_state() != y.local_state() || !x.pose() != !y.pose())
            return false;
        if (x.pose() && !std::ranges::equal(x.pose()->locals(), y.pose()->locals())) return false;
        if (x.world_matrix() != y.world_matrix()) return false;
    }
    return true;
}

/// Writes the bytes to a temporary file, and gives what it reads back from there.
std::string by_way_of_disk(const std::string& bytes) {
    std::FILE* const file = std::tmpfile();
    if (!file) return {};
    std::string read(std::fwrite(bytes.data(), 1, bytes.size(), file), '\0');
    read.resize(std::fseek(file, 0, SEEK_SET) == 0 ? std::fread(read.data(), 1, read.size(), file) : 0);
    std::fclose(file);
    return read;
}

void try_bad_files(const std::string& file, Skeletons skeletons, World& world) {
    const auto try_each = [&](const char* what, std::size_t count, auto make_file) {
        int accepted = 0;
        const char* error = nullptr;
        for (std::size_t i = 0; i < count; ++i) {
            error = load(make_file(i), skeletons, world);
            accepted += error ? 0 : 1;
        }
        std::printf("%s: %d accepted; the last says: %s\n", what, accepted, error ? error : "nothing");
    };
    try_each("cut at every length", file.size(), [&](std::size_t length) { return file.substr(0, length); });
    try_each("every bit flipped", 8 * file.size(), [&](std::size_t bit) {
        std::string damaged = file;
        damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
        return damaged;
    });

    // Each pair is a word of the second record, which is the knight's, and a wrong value for that word.
    std::puts("forged, with a right checksum:");
    constexpr std::size_t record_words = 24;
    const auto try_forged = [&](std::string forged) {
        complete_header(forged);
        const char* const error = load(forged, skeletons, world);
        std::printf("  %s\n", error ? error : "accepted");
    };
    const std::pair<std::size_t, std::uint32_t> forgeries[] = {
        {0, 1'000'000}, {0, 7}, {1, knight_slot}, {2, 0}, {4, 4'000'000'000}, {record_words, 0x7FC00000},
        {21, 9}};
    for (const auto& [word, value] : forgeries) {
        std::string forged = file;
        put_word(forged, header_size + 4 * (record_words + word), value);
        try_forged(forged);
    }
    try_forged(file.substr(0, file.size() - 1));
}

int main() {
    std::vector<sloth::Skeleton<float>> skeletons(2);
    if (skeletons[0].assign({-1}) != Status::ok || skeletons[1].assign({-1, 0}) != Status::ok) return 1;
    const World level = make_level(skeletons[1]);
    const std::optional<std::string> file = save(level, skeletons);
    if (!file || save(level, Skeletons(skeletons).first(1))) return 1;

    World world;
    world.create();
    if (const char* error = load(by_way_of_disk(*file), skeletons, world)) {
        std::fprintf(stderr, "cannot load: %s\n", error);
        return 1;
    }
    const bool is_exact = is_same(world, level) && save(world, skeletons) == file;

    const auto knight = world[world.id_at(knight_slot)], sword = world[world.id_at(sword_slot)];
    knight.pose()->set_local_position(hand, {0, 2, 0});
    const bool follows = glm::distance(sword.world_position(), knight.transform_point({0, 2, 0})) < 1e-5F;
    std::printf("loaded: %zu nodes, %s, and the sword in slot %u %s the hand\n", world.size(),
                is_exact ? "the same bit for bit" : "but they differ", sword.slot(),
                follows ? "follows" : "has lost");

    const std::optional<std::string> before = save(world, skeletons);
    try_bad_files(*file, skeletons, world);
    const bool is_untouched = world.contains(sword) && save(world, skeletons) == before;
    std::printf("after all of these the world %s\n", is_untouched ? "is as it was" : "has changed");
}
