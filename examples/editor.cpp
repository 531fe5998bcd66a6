// A small editor: a gizmo over a selection, undo, and a scene that is saved to text and loaded again.
// Prints: dragged: the lamp is at (0, 2, -3)
// Prints: loaded: 4 nodes, and the same text again
// Prints: undone: the lamp is at (3, 2, 0), as it was bit for bit

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <deque>
#include <iomanip>
#include <limits>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <sloth/transform.hpp>

using Node = sloth::Transform<float>;
using Scene = std::deque<Node>;  // Each node's user data is its place here.
using sloth::Keep, sloth::Status;

/// All that it takes to put one node back.
struct Before {
    Node* node;
    Node* parent;
    Node* next;
    Node::LocalState state;
};
using Undo = std::vector<Before>;

Before note(Node& node) { return {&node, node.parent(), node.next_sibling(), node.local_state()}; }

void undo(Undo& steps) {
    for (; !steps.empty(); steps.pop_back()) {
        const auto& [node, parent, next, state] = steps.back();
        node->set_parent(parent, Keep::local);
        node->place_before(next);
        node->set_local_state(state);
    }
}

void drag(const std::vector<Node*>& selection, const glm::mat4& delta, Undo& steps) {
    for (Node* node : selection) {
        // A selected node's descendants follow it anyway, and must not be moved twice.
        const auto carries = [&](const Node* other) { return other->is_ancestor_of(*node); };
        if (std::ranges::any_of(selection, carries)) continue;
        steps.push_back(note(*node));
        node->apply_world(delta);
    }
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

/// A line for each node, depth first, which keeps the order of siblings. It starts with the parent's line.
std::string save(const Scene& scene) {
    std::ostringstream text;
    text << std::setprecision(std::numeric_limits<float>::max_digits10);
    std::vector<int> line_of(scene.size());
    int lines = 0;
    const auto write = [&](const Node& node) {
        line_of[node.user_data()] = lines++;
        text << (node.parent() ? line_of[node.parent()->user_data()] : -1);
        sloth::LocalValues<float> values = node.local_values();
        each_field(
            values, [&](float x) { text << ' ' << x; }, [&](auto e) { text << ' ' << static_cast<int>(e); });
        text << '\n';
    };
    for (const Node& root : scene) {
        if (root.parent()) continue;
        write(root);
        for (const Node& node : root.descendants()) write(node);
    }
    return text.str();
}

Node& add(Scene& scene, Node* parent) {
    Node& node = scene.emplace_back();
    node.set_user_data(scene.size() - 1);
    node.set_parent(parent, Keep::local);
    return node;
}

std::optional<Scene> load(const std::string& file) {
    Scene scene;
    std::istringstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        const auto refuse = [number = scene.size() + 1](const char* cause) {
            std::fprintf(stderr, "line %zu: %s\n", number, cause);
            return std::nullopt;
        };
        std::istringstream text(line);
        const auto whole = [&] {
            int value = 0;
            text >> value;
            return value;
        };
        const int parent = whole();
        sloth::LocalValues<float> values;
        each_field(
            values, [&](float& x) { text >> x; }, [&]<class E>(E& e) { e = static_cast<E>(whole()); });
        if (!text) return refuse("expected 20 numbers");
        if (parent < -1 || parent >= static_cast<int>(scene.size()))
            return refuse("the parent is no earlier line");
        Node& node = add(scene, parent < 0 ? nullptr : &scene[static_cast<std::size_t>(parent)]);
        if (const Status status = node.set_local_values(values); status != Status::ok)
            return refuse(sloth::to_string(status));
    }
    return scene;
}

void print_place(const char* when, const Node& lamp, const char* more) {
    const glm::ivec3 at(glm::round(lamp.world_position()));
    std::printf("%s: the lamp is at (%d, %d, %d)%s\n", when, at.x, at.y, at.z, more);
}

int main() {
    Scene scene;
    Node& room = add(scene, nullptr);
    Node& table = add(scene, &room);
    Node& lamp = add(scene, &table);
    Node& chair = add(scene, &room);
    room.set_local_scale({3, 1, 1});
    lamp.set_local_position({1, 2, 0});
    chair.set_local_euler_degrees({0, 390, 0});
    const std::string original = save(scene);

    Undo steps;
    drag({&table, &lamp}, glm::mat4_cast(glm::angleAxis(glm::radians(90.0F), glm::vec3(0, 1, 0))), steps);
    steps.push_back(note(chair));
    chair.set_parent(nullptr, Keep::world);  // Out of the stretched room it takes a shear along.
    print_place("dragged", lamp, "");

    const std::string file = save(scene);
    const std::optional<Scene> loaded = load(file);
    if (!loaded) return 1;
    std::printf("loaded: %zu nodes, and %s text again\n", loaded->size(),
                save(*loaded) == file ? "the same" : "another");

    undo(steps);
    print_place("undone", lamp,
                save(scene) == original ? ", as it was bit for bit" : ", but something differs");
}
