#include "scene.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "random.hpp"

namespace bench {
namespace {

/// Picks each number below `count` with the chance `share`. The result is in rising order.
std::vector<std::uint32_t> random_share(std::size_t count, double share, Engine& engine) {
    std::bernoulli_distribution chosen(share);
    std::vector<std::uint32_t> numbers;
    for (std::uint32_t i = 0; i < count; ++i)
        if (chosen(engine)) numbers.push_back(i);
    return numbers;
}

Scene with_random_locals(std::vector<std::int32_t> parents, Engine& engine) {
    Scene scene;
    scene.parents = std::move(parents);
    scene.character_size = scene.size();
    for (std::vector<Trs>& frame : scene.frames)
        for (std::size_t i = 0; i < scene.size(); ++i) frame.push_back(random_local(engine));
    return scene;
}

/// Appends a chain under `parent`, and returns its tip.
std::int32_t grow(std::vector<std::int32_t>& parents, std::int32_t parent, std::size_t length) {
    for (std::size_t i = 0; i < length; ++i) {
        parents.push_back(parent);
        parent = static_cast<std::int32_t>(parents.size() - 1);
    }
    return parent;
}

std::vector<std::int32_t> random_trees(std::size_t size, Engine& engine) {
    std::vector<std::int32_t> parents, path;
    while (parents.size() < size) {
        while (!path.empty() && (path.size() == 8 || engine() % 2 == 0)) path.pop_back();
        path.push_back(grow(parents, path.empty() ? -1 : path.back(), 1));
    }
    return parents;
}

Scene with_random_arguments(Scene scene, Engine& engine) {
    for (Arguments& arguments : scene.arguments) {
        for (std::size_t i = 0; i < scene.subjects.size(); ++i) {
            arguments.points.push_back(10.0F * random_vector(engine));
            arguments.rotations.push_back(random_rotation(engine));
            arguments.degrees.push_back(180 * random_vector(engine).x);
        }
    }
    return scene;
}

}  // namespace

std::vector<std::uint32_t> subtree_ends(const std::vector<std::int32_t>& parents) {
    std::vector<std::uint32_t> ends(parents.size());
    std::iota(ends.begin(), ends.end(), 1U);
    for (std::size_t i = parents.size(); i-- > 0;) {
        if (parents[i] < 0) continue;
        std::uint32_t& end = ends[static_cast<std::size_t>(parents[i])];
        end = std::max(end, ends[i]);
    }
    return ends;
}

std::vector<std::uint32_t> random_order(std::size_t count) {
    std::vector<std::uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0U);
    std::shuffle(order.begin(), order.end(), Engine(5));
    return order;
}

bool Scene::has_uniform_scales() const {
    const auto uniform = [](const Trs& trs) {
        return glm::distance(trs.scale, glm::vec3(trs.scale.x)) < 1e-5F * trs.scale.x;
    };
    return std::ranges::all_of(frames[0], uniform) && std::ranges::all_of(frames[1], uniform);
}

Scene humanoid() {
    std::vector<std::int32_t> parents;
    const std::int32_t hips = grow(parents, -1, 1), chest = grow(parents, hips, 3);
    for (int arm = 0; arm < 2; ++arm) {
        const std::int32_t hand = grow(parents, chest, 4);
        for (int finger = 0; finger < 5; ++finger) grow(parents, hand, 3);
    }
    const std::int32_t head = grow(parents, chest, 2);
    for (int feature = 0; feature < 4; ++feature) grow(parents, head, 1);
    for (const std::size_t leg_or_tail : {5U, 5U, 6U}) grow(parents, hips, leg_or_tail);
    Engine engine(1);
    Scene scene = with_random_locals(std::move(parents), engine);
    scene.turns = scene.tip = 7;
    return scene;
}

Scene chain(std::size_t length) {
    std::vector<std::int32_t> parents;
    grow(parents, -1, length);
    Engine engine(2);
    Scene scene = with_random_locals(std::move(parents), engine);
    scene.turns = length;
    scene.tip = length - 1;
    return scene;
}

Scene crowd(const Scene& character, std::size_t count) {
    Scene scene;
    scene.character_size = character.size();
    for (std::size_t copy = 0; copy < count; ++copy) {
        const auto first = static_cast<std::int32_t>(scene.size());
        for (const std::int32_t parent : character.parents)
            scene.parents.push_back(parent < 0 ? -1 : first + parent);
        for (std::size_t frame = 0; frame < 2; ++frame) {
            const std::vector<Trs>& locals = character.frames[(frame + copy) % 2];
            scene.frames[frame].insert(scene.frames[frame].end(), locals.begin(), locals.end());
            scene.frames[frame][static_cast<std::size_t>(first)].position.x += static_cast<float>(copy % 100);
        }
    }
    return scene;
}

Scene skinned(Scene crowd) {
    Engine engine(7);
    for (std::size_t joint = 0; joint < crowd.character_size; ++joint) {
        glm::mat4& matrix = crowd.inverse_binds.emplace_back(glm::mat4_cast(random_rotation(engine)));
        matrix[3] = glm::vec4(random_vector(engine), 1);
    }
    return crowd;
}

Scene chains(std::size_t size, std::size_t depth, double writes, double share_read) {
    std::vector<std::int32_t> parents;
    while (parents.size() < size) grow(parents, -1, depth);
    Engine engine(9);
    Scene scene = with_random_locals(std::move(parents), engine);
    const double passes = std::ceil(writes);
    scene.accesses.resize(16);
    for (Accesses& frame : scene.accesses)
        frame = {static_cast<std::size_t>(passes), random_share(scene.size(), writes / passes, engine),
                 random_share(scene.size(), share_read, engine)};
    return scene;
}

Scene forest(std::size_t size, double share) {
    Engine engine(3);
    Scene scene = with_random_locals(random_trees(size, engine), engine);
    const std::vector<std::uint32_t> ends = subtree_ends(scene.parents);
    std::bernoulli_distribution moves_now(share);
    scene.moves.resize(share == 0 || share == 1 ? 2 : 16);
    for (Moves& moves : scene.moves) {
        std::uint32_t changed_until = 0;
        for (std::uint32_t i = 0; i < size; ++i) {
            if (moves_now(engine)) {
                moves.nodes.push_back(i);
                moves.positions.push_back(random_vector(engine));
                changed_until = std::max(changed_until, ends[i]);
            }
            if (i < changed_until) moves.changed.push_back(i);
        }
    }
    return scene;
}

Scene shuffled(const Scene& forest) {
    const std::vector<std::uint32_t> place = random_order(forest.size());
    Scene scene = forest;
    for (std::size_t i = 0; i < forest.size(); ++i) {
        const std::int32_t parent = forest.parents[i];
        scene.parents[place[i]] =
            parent < 0 ? -1 : static_cast<std::int32_t>(place[static_cast<std::size_t>(parent)]);
        for (std::size_t frame = 0; frame < 2; ++frame)
            scene.frames[frame][place[i]] = forest.frames[frame][i];
    }
    for (Moves& moves : scene.moves) {
        for (std::vector<std::uint32_t>* nodes : {&moves.nodes, &moves.changed}) {
            for (std::uint32_t& node : *nodes) node = place[node];
            std::ranges::sort(*nodes);
        }
    }
    return scene;
}

Scene mirrored(Scene scene) {
    Engine engine(8);
    for (const std::uint32_t node : random_share(scene.size(), 0.1, engine))
        for (std::vector<Trs>& frame : scene.frames) frame[node].scale.x *= -1;
    return scene;
}

Scene churned(Scene forest) {
    Engine engine(6);
    const std::vector<std::uint32_t> ends = subtree_ends(forest.parents);
    std::vector<std::uint32_t> roots, chosen;
    for (std::uint32_t root = 0; root < forest.size(); root = ends[root]) roots.push_back(root);
    chosen.resize(std::min(roots.size(), roots.size() / 100 + 2));
    forest.churn.resize(10 * roots.size() / chosen.size());
    for (Wave& wave : forest.churn) {
        std::sample(roots.begin(), roots.end(), chosen.begin(), chosen.size(), engine);
        std::ranges::shuffle(chosen, engine);
        for (const std::uint32_t root : chosen)
            for (std::uint32_t node = ends[root]; node-- > root;) wave.destroyed.push_back(node);
        std::ranges::shuffle(chosen, engine);
        for (const std::uint32_t root : chosen)
            for (std::uint32_t node = root; node < ends[root]; ++node) wave.created.push_back(node);
    }
    return forest;
}

Scene forest_with_leaves(std::size_t size) {
    Engine engine(4);
    const auto inner = static_cast<std::uint32_t>(size / 2);
    std::vector<std::int32_t> parents = random_trees(inner, engine);
    parents.resize(size, -1);
    Scene scene = with_random_locals(std::move(parents), engine);
    std::uniform_int_distribution<std::uint32_t> parent(0, inner - 1);
    for (std::uint32_t leaf = inner; leaf < size; ++leaf)
        scene.leaves.push_back({leaf, parent(engine), parent(engine)});
    std::shuffle(scene.leaves.begin(), scene.leaves.end(), engine);
    for (const Leaf& leaf : scene.leaves) scene.subjects.push_back(leaf.node);
    return scene;
}

Scene bodies(std::size_t count) {
    Scene scene = forest_with_leaves(2 * count);
    for (const Leaf& leaf : std::exchange(scene.leaves, {}))
        scene.parents[leaf.node] = static_cast<std::int32_t>(leaf.first_parent);
    Engine engine(10);
    return with_random_arguments(std::move(scene), engine);
}

Scene scaled_pairs(std::size_t count, const glm::vec3& parent_scale, const glm::vec3& child_scale) {
    Scene scene = bodies(count);
    Engine engine(12);
    for (std::uint32_t& subject : scene.subjects) {
        for (std::vector<Trs>& frame : scene.frames) {
            frame[subject].scale = parent_scale;
            frame.push_back({random_vector(engine), random_rotation(engine), child_scale});
        }
        subject = static_cast<std::uint32_t>(grow(scene.parents, static_cast<std::int32_t>(subject), 1));
    }
    return scene;
}

Scene nested_bodies(std::size_t count) {
    Scene scene = forest(count, 0);
    scene.subjects = random_order(count);
    Engine engine(11);
    return with_random_arguments(std::move(scene), engine);
}

}  // namespace bench
