// The guarantees of the manual's page on conventions, in every storage: also far from the origin, under
// mirrors and stretch, and with typed angles.

#include "support/hierarchy_node.hpp"
#include "support/rig.hpp"

#include <sloth/change_tracker.hpp>

using namespace test;

namespace guarantees_test {

/// A chain of four nodes. By its seed it stands near the origin or kilometres away, and is uniformly scaled,
/// or mirrored and stretched, or also inherits in part. Half of the nodes have typed angles.
template <class N>
struct Chain {
    using T = typename N::value_type;
    Random<T> random;
    N nodes[4];
    N &top = nodes[0], &node = nodes[3];
    double distance;

    explicit Chain(std::uint32_t seed) : random(seed), distance(seed % 2 == 0 ? 1 : 3000) {
        const std::uint32_t kind = seed / 2 % 3;
        for (N& each : nodes) {
            each.set_local_trs(kind == 0 ? sloth::Trs<T>{random.position(), random.rotation()}
                                         : random.moderate_trs());
            if (random.one_in(2)) each.set_local_euler_degrees(random.vector(-400, 400));
            if (kind == 2) each.set_inherit(static_cast<Inherit>(random.below(3)), Keep::local);
        }
        top.set_local_position(random.position() * T(distance));
        chain(nodes);
    }

    N& any() { return nodes[random.below(4)]; }
};

template <class N, class Check>
void for_random_chains(Check check) {
    for (std::uint32_t seed = 0; seed < 120; ++seed) {
        CAPTURE(seed);
        Chain<N> chain(seed);
        check(chain);
    }
}

TEST_CASE_TEMPLATE(
    "no drift: every setter that is given its getter's value keeps the locals, and marks nothing", N,
    EACH_STORAGE, BlenderDouble) {
    for_random_chains<N>([](Chain<N>& chain) {
        N& node = chain.any();
        const auto state = node.local_state();
        const auto stays = [&](Status status) {
            return status == Status::ok && node.local_state() == state && !node.is_dirty();
        };
        for (int tick = 0; tick < 3; ++tick) {
            if (&node != &chain.top) chain.top.translate(chain.random.position());
            CHECK(stays(node.set_world_position(node.world_position())));
            CHECK(stays(node.set_world_rotation(node.world_rotation())));
            CHECK(stays(node.set_world_pose(node.world_position(), -node.world_rotation())));
            CHECK(stays(node.set_world_scale(node.world_scale())));
            CHECK(stays(node.set_world_euler(node.world_euler())));
            CHECK(stays(
                node.set_world_euler_degrees(node.world_euler_degrees(EulerOrder::xzy), EulerOrder::xzy)));
            CHECK(stays(node.set_world_matrix(node.world_matrix())));
            CHECK(stays(node.set_local_matrix(node.local_matrix())));
            CHECK(stays(node.apply_world(typename N::mat4(1))));
        }
    });
}

TEST_CASE_TEMPLATE("angles read back as typed after a setter that only moves the node", N, EACH_STORAGE) {
    for_random_chains<N>([](Chain<N>& chain) {
        N& node = chain.any();
        const glm::vec3 typed(120, 30, 370), scale = node.local_scale(), step = chain.random.position();
        node.set_local_euler_degrees(typed);
        const auto keeps = [&](Status status) {
            return status == Status::ok && node.local_euler_degrees() == typed && node.local_scale() == scale;
        };
        const auto moved = [&](glm::mat4 matrix) { return matrix[3] += glm::vec4(step, 0), matrix; };
        CHECK(keeps(node.set_world_matrix(moved(node.world_matrix()))));
        CHECK(keeps(node.set_local_matrix(moved(node.local_matrix()))));
        CHECK(keeps(node.set_world_pose(node.world_position() + step, node.world_rotation())));
        CHECK(keeps(node.set_local_trs({step, node.local_rotation(), scale})));
        CHECK(node.local_position() == step);
    });
}

TEST_CASE_TEMPLATE("set, then get, and never stale", N, EACH_STORAGE) {
    for_random_chains<N>([](Chain<N>& chain) {
        N& node = chain.node;
        const double limit = 64 * epsilon<N> * expected_of(&chain.nodes[2]).condition();
        const glm::vec3 position = node.world_position() + chain.random.position(),
                        scale = node.local_scale();
        const glm::quat rotation = chain.random.rotation();
        CHECK(node.set_world_pose(position, rotation) == Status::ok);
        CHECK(gap(node.world_position(), dvec3(position)) < limit * (chain.distance + 10));
        CHECK((gap(node.world_rotation(), rotation) < limit && node.local_scale() == scale));

        const glm::vec3 direction = glm::normalize(chain.random.position());
        CHECK(node.look_to(direction * 0.01F) == Status::ok);
        CHECK(gap(node.forward(), dvec3(direction)) < limit);

        const std::uint64_t revision = node.revision();
        chain.any().translate({1, 1, 1});
        CHECK(expected_of(&node).error_of(node.world_matrix()) < 16);
        CHECK(node.revision() != revision);
    });
}

TEST_CASE_TEMPLATE("shear is kept, with minimal work, and bad values stop at the door", N, EACH_STORAGE) {
    for_random_chains<N>([](Chain<N>& chain) {
        N& node = chain.node;
        const glm::mat4 world = node.world_matrix();
        CHECK(node.set_parent(&chain.top, Keep::world) == Status::ok);
        const double limit = 64 * epsilon<N> * expected_of(&chain.top).condition();
        CHECK(gap(glm::mat3(node.world_matrix()), glm::mat3(world)) < limit * norm(dmat3(glm::mat3(world))));

        for (int i = 0; i < 3; ++i) chain.top.translate({1, 0, 0});
        CHECK(work_of([&] { node.world_matrix(), node.world_position(); }).matrices == 2);

        const auto state = node.local_state();
        const glm::vec3 bad(1, chain.random.one_in(2) ? not_a_number : infinity, 1);
        glm::mat4 bad_matrix = node.world_matrix();
        bad_matrix[3] = {bad, 1};
        for (const Status status :
             {node.set_world_position(bad), node.set_world_scale(bad), node.set_world_euler(bad),
              node.set_world_pose(bad, yaw(5)), node.set_world_matrix(bad_matrix),
              node.set_local_matrix(bad_matrix), node.look_to(bad), node.translate(bad, Space::world)})
            CHECK(status == Status::not_finite);
        CHECK((node.local_state() == state && node.look_to({0, 0, 0}) == Status::degenerate));
    });
}

TEST_CASE("no drift, and set then get, in a pose") {
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        Rig<float> rig(seed, 5);
        for (std::size_t joint = 0; joint < 5; ++joint) {
            rig.locals[joint] = rig.random.moderate_trs();
            if (rig.parents[joint] < 0 && seed % 2 == 0) rig.locals[joint].position *= 3000;
        }
        sloth::Pose<float> pose(rig.skeleton);
        CHECK(pose.set_locals(rig.locals) == Status::ok);
        const std::uint64_t revision = pose.revision();
        const std::size_t joint = rig.random.below(5);
        const sloth::Trs<float> local = pose.local(joint);
        CHECK(pose.set_model_pose(joint, pose.model_position(joint), pose.model_rotation(joint)) ==
              Status::ok);
        CHECK(pose.set_model_scale(joint, pose.model_scale(joint)) == Status::ok);
        CHECK((pose.local(joint) == local && pose.revision() == revision));

        const glm::quat rotation = rig.random.rotation();
        CHECK(pose.set_model_rotation(joint, rotation) == Status::ok);
        CHECK(gap(pose.model_rotation(joint), rotation) < 64 * epsilon<Node> * rig.model(joint).condition());
    }
}

TEST_CASE_TEMPLATE("a child 5 km out is given its own pose for a minute, and stays", N, EACH_STORAGE) {
    N parent, child;
    parent.add_child(child);
    parent.set_local_trs({{5000, 0, 0}, yaw(37)});
    child.set_local_position({0.6F, 0, 0.8F});
    const auto state = child.local_state();
    for (int tick = 0; tick < 3600; ++tick) {
        parent.translate({0.013F, 0, 0.007F});
        child.set_world_pose(child.world_position(), child.world_rotation());
    }
    CHECK(child.local_state() == state);
}

TEST_CASE_TEMPLATE("an item changes hands on a distant ship", N, EACH_STORAGE) {
    N ship, left, right, item;
    ship.set_local_trs({{5000.3F, 20.1F, -7000.7F}, yaw(37)});
    SUBCASE("of scale 1") {}
    SUBCASE("that is mirrored and stretched") { ship.set_local_scale({-1, 2, 1}); }
    ship.add_child(left);
    ship.add_child(right);
    left.add_child(item);
    left.set_local_position({-0.3F, 1, 0});
    right.set_local_trs({{0.3F, 1, 0}, yaw(90)});
    item.set_local_position({0.1F, 0, 0});
    CHECK(item.set_parent(&right, Keep::world) == Status::ok);
    CHECK(gap(item.local_position(), {0, 0, -0.5}) < 1e-6);
    for (int turn = 0; turn < 1000; ++turn) item.set_parent(turn % 2 == 0 ? &left : &right, Keep::world);
    CHECK(gap(item.local_position(), {0, 0, -0.5}) < 2e-4);
    CHECK(item.local_scale() == glm::vec3(1));
}

TEST_CASE_TEMPLATE("a scale of 1 stays exactly 1 under Keep::world", N, EACH_STORAGE) {
    Random<float> random(3);
    N nodes[8];
    for (int round = 0; round < 2000; ++round) {
        N& node = nodes[random.below(8)];
        nodes[random.below(8)].set_local_trs({random.position(), random.rotation()});
        node.set_parent(random.one_in(5) ? nullptr : &nodes[random.below(8)], Keep::world);
        CHECK(node.local_scale() == glm::vec3(1));
    }
}

TEST_CASE("baked keys of a mirrored turn keep their size between keys") {
    sloth::Trs<float> last{.scale = {-1, 1, 1}};
    for (int degrees = 20; degrees <= 360; degrees += 20) {
        const auto matrix = glm::mat4(matrix_of<float>({{}, yaw(static_cast<float>(degrees)), {-1, 1, 1}}));
        const sloth::Trs<float> key = sloth::to_trs(matrix, last);
        CHECK(gap(sloth::to_matrix(sloth::blend(last, key, 0.5F)),
                  matrix_of<float>({{}, yaw(static_cast<float>(degrees - 10)), {-1, 1, 1}})) < 1e-5);
        CHECK(glm::dot(last.rotation, key.rotation) > 0);
        last = key;
    }
}

}  // namespace guarantees_test
