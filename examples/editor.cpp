// A small editor: a gizmo over a selection, undo, and a scene that is saved to text and loaded again.
// Prints: dragged: the lamp is at (0, 2, -3)
// Prints: loaded: 7 nodes, 1 of them on a joint, and the same text again
// Prints: undone: the lamp is at (3, 2, 0), as it was bit for bit
// Prints: a large selection: 10000 of 10000 nodes moved once, with at most 2 steps of search for each

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <deque>
#include <iomanip>
#include <limits>
#include <optional>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include <sloth/character.hpp>

using Node = sloth::Transform<float>;
using Skeleton = sloth::Skeleton<float>;
using sloth::Keep, sloth::Status;

struct Scene {
    std::deque<Node> props;
    std::deque<sloth::Character<float>> characters;
    std::vector<Node*> nodes;  ///< Of both kinds. Each node's user data is its place here.

    /// With a skeleton, the node is a character in its rest pose.
    Node& add(Node* parent, const Skeleton* skeleton = nullptr) {
        Node& node = skeleton ? characters.emplace_back(sloth::Pose(*skeleton)) : props.emplace_back();
        node.set_user_data(nodes.size());
        node.set_parent(parent, Keep::local);
        nodes.push_back(&node);
        return node;
    }
};

/// All that it takes to put one node back.
struct Before {
    Node* node;
    Node* parent;
    Node* next;
    std::uint32_t joint;
    Node::LocalState state;
};
using Undo = std::vector<Before>;

Before note(Node& node) {
    return {&node, node.parent(), node.next_sibling(), node.joint(), node.local_state()};
}

void undo(Undo& steps) {
    for (; !steps.empty(); steps.pop_back()) {
        const auto& [node, parent, next, joint, state] = steps.back();
        node->detach();  // `set_parent` would leave the node on its joint if the parent is the same.
        node->set_parent(parent, Keep::local);
        if (joint != sloth::no_joint) node->attach(*parent, joint);
        node->place_before(next);
        node->set_local_state(state);
    }
}

/// Finds the nodes that lie below a selected one. It keeps each answer for all the ancestors that it climbed
/// through, so asking about a whole selection takes linear time, however deep the tree is.
class Carried {
public:
    explicit Carried(const std::vector<Node*>& selection) {
        for (const Node* node : selection) moves_[node] = true;
    }

    bool contains(const Node& node) {
        const Node* known = node.parent();
        for (++steps; !moves_.contains(known); ++steps) known = known->parent();
        const bool answer = moves_[known];
        for (const Node* above = node.parent(); above != known; above = above->parent())
            moves_[above] = answer;
        return answer;
    }

    std::size_t steps = 0;

private:
    std::unordered_map<const Node*, bool> moves_{{nullptr, false}};
};

/// Returns the steps that the search took, which `main` checks.
std::size_t drag(const std::vector<Node*>& selection, const glm::mat4& delta, Undo& steps) {
    Carried carried(selection);
    for (Node* node : selection) {
        // A selected node's descendants follow it anyway, and must not be moved twice.
        if (carried.contains(*node)) continue;
        steps.push_back(note(*node));
        node->apply_world(delta);
    }
    return carried.steps;
}

/// Writing and reading go through the same list of fields. GLM's settings change the order within a quat.
void each_field(sloth::LocalValues<float>& v, auto number, auto enumerator) {
    for (glm::vec3* part : {&v.trs.position, &v.trs.scale, &v.shear, &v.euler})
        for (float* each : {&part->x, &part->y, &part->z}) number(*each);
    for (float* each : {&v.trs.rotation.x, &v.trs.rotation.y, &v.trs.rotation.z, &v.trs.rotation.w})
        number(*each);
    enumerator(v.inherit);
    enumerator(v.euler_order);
    enumerator(v.euler_unit);
}

/// A line for each node, depth first, which keeps the order of siblings. It starts with the parent's line,
/// the joint that the node is attached to, and whether the node is a character.
std::string save(const Scene& scene) {
    std::ostringstream text;
    text << std::setprecision(std::numeric_limits<float>::max_digits10);
    std::vector<int> line_of(scene.nodes.size());
    int lines = 0;
    const auto write = [&](const Node& node) {
        line_of[node.user_data()] = lines++;
        text << (node.parent() ? line_of[node.parent()->user_data()] : -1);
        text << ' ' << static_cast<int>(node.joint()) << ' ' << (node.pose() ? 1 : 0);
        sloth::LocalValues<float> values = node.local_values();
        each_field(
            values, [&](float x) { text << ' ' << x; }, [&](auto e) { text << ' ' << static_cast<int>(e); });
        text << '\n';
    };
    for (const Node* root : scene.nodes) {
        if (root->parent()) continue;
        write(*root);
        for (const Node& node : root->descendants()) write(node);
    }
    return text.str();
}

std::optional<Scene> load(const std::string& file, const Skeleton& skeleton) {
    Scene scene;
    std::istringstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        const auto refuse = [number = scene.nodes.size() + 1](const char* cause) {
            std::fprintf(stderr, "line %zu: %s\n", number, cause);
            return std::nullopt;
        };
        std::istringstream text(line);
        const auto whole = [&] {
            int value = 0;
            text >> value;
            return value;
        };
        const int parent = whole(), joint = whole(), is_character = whole();
        sloth::LocalValues<float> values;
        each_field(
            values, [&](float& x) { text >> x; }, [&]<class E>(E& e) { e = static_cast<E>(whole()); });
        if (!text) return refuse("expected 22 numbers");
        if (parent < -1 || parent >= static_cast<int>(scene.nodes.size()))
            return refuse("the parent is no earlier line");
        Node* const above = parent < 0 ? nullptr : scene.nodes[static_cast<std::size_t>(parent)];
        Node& node = scene.add(above, is_character != 0 ? &skeleton : nullptr);
        if (joint != -1 && (!above || node.attach(*above, static_cast<std::size_t>(joint)) != Status::ok))
            return refuse("the parent has no such joint");
        if (const Status status = node.set_local_values(values); status != Status::ok)
            return refuse(sloth::to_string(status));
    }
    return scene;
}

void print_place(const char* when, const Node& lamp, const char* more) {
    const glm::ivec3 at(glm::round(lamp.world_position()));
    std::printf("%s: the lamp is at (%d, %d, %d)%s\n", when, at.x, at.y, at.z, more);
}

/// A rope of 10,000 links with a flag on each. The flags are selected, and so is the rope's last link.
void drag_a_large_selection() {
    constexpr std::size_t count = 10'000;
    Scene scene;
    std::vector<Node*> flags;
    Node* link = nullptr;
    while (flags.size() < count) {
        link = &scene.add(link);
        flags.push_back(&scene.add(link));
    }
    std::vector<Node*> selection(flags.rbegin(), flags.rend());
    selection.push_back(link);

    Undo steps;
    const std::size_t searched = drag(selection, sloth::to_matrix(sloth::Trs<float>{{1, 0, 0}}), steps);
    const auto moved_once =
        std::ranges::count(flags, 1.0F, [](Node* flag) { return flag->world_position().x; });
    std::printf("a large selection: %td of %zu nodes moved once, with %s 2 steps of search for each\n",
                moved_once, count, searched <= 2 * selection.size() ? "at most" : "more than");
}

int main() {
    enum Joint { arm, hand };
    Skeleton skeleton;
    if (skeleton.assign({-1, arm}) != Status::ok) return 1;

    Scene scene;
    Node& room = scene.add(nullptr);
    Node& table = scene.add(&room);
    Node& lamp = scene.add(&table);
    Node& chair = scene.add(&room);
    Node& butler = scene.add(&room, &skeleton);
    Node& tray = scene.add(&butler);
    Node& cloth = scene.add(&butler);
    room.set_local_scale({3, 1, 1});
    lamp.set_local_position({1, 2, 0});
    chair.set_local_euler_degrees({0, 390, 0});
    tray.attach(butler, hand);
    const std::string original = save(scene);

    Undo steps;
    drag({&table, &lamp}, glm::mat4_cast(glm::angleAxis(glm::radians(90.0F), glm::vec3(0, 1, 0))), steps);
    steps.push_back(note(chair));
    chair.set_parent(nullptr, Keep::world);  // Out of the stretched room it takes a shear along.
    steps.push_back(note(tray));
    tray.set_parent(&table, Keep::world);
    steps.push_back(note(cloth));
    cloth.attach(butler, arm);
    print_place("dragged", lamp, "");

    const std::string file = save(scene);
    const std::optional<Scene> loaded = load(file, skeleton);
    if (!loaded) return 1;
    const auto is_attached = [](const Node* node) { return node->joint() != sloth::no_joint; };
    std::printf("loaded: %zu nodes, %td of them on a joint, and %s text again\n", loaded->nodes.size(),
                std::ranges::count_if(loaded->nodes, is_attached),
                save(*loaded) == file ? "the same" : "another");

    undo(steps);
    print_place("undone", lamp,
                save(scene) == original ? ", as it was bit for bit" : ", but something differs");
    drag_a_large_selection();
}
