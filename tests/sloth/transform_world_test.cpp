#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

#include <glm/gtc/matrix_transform.hpp>

using namespace test;

namespace {

template <class N>
constexpr int forward_index = static_cast<int>(N::axes_type::forward) % 3;
template <class N>
constexpr int up_index = static_cast<int>(N::axes_type::up) % 3;

/// The unit vector that `direction` names on an untouched node.
template <class N>
dvec3 at_rest(const typename N::vec3 (N::*direction)() const noexcept) {
    return dvec3((N().*direction)());
}

template <class N>
double tolerance(double condition) {
    return 64 * epsilon<N> * condition;
}

}  // namespace

TEST_CASE_TEMPLATE("shear is kept: Keep::world keeps the matrix, the rotation and the scale", N, EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        N* const parent = forest.random.one_in(4) ? nullptr : &forest.any();
        const Expected before = expected_of(&node), above = expected_of(parent);
        if (above.condition() > well_conditioned || parent == &node ||
            (parent && node.is_ancestor_of(*parent)))
            return false;
        const auto rotation = node.world_rotation();
        const auto scale = node.world_scale();

        CHECK(node.set_parent(parent, Keep::world) == Status::ok);
        const double limit = tolerance<N>(above.condition());
        CHECK(gap(typename N::mat3(node.world_matrix()), before.linear()) <= limit * before.stretch);
        CHECK(gap(node.world_position(), before.position()) < limit * (before.reach + above.reach));
        CHECK(gap(node.world_scale(), dvec3(scale)) <= limit * before.stretch);
        if (before.condition() < well_conditioned)
            CHECK(gap(node.world_rotation(), rotation) < limit * before.condition());
        return true;
    });
}

TEST_CASE_TEMPLATE("shear is kept: the local matrix is T R H S, with the shear that local_shear tells", N,
                   EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        auto& random = forest.random;
        const dmat4 wanted = matrix_of(random.moderate_trs()) * matrix_of(random.moderate_trs());
        node.set_local_matrix(typename N::mat4(wanted));
        CHECK(gap(node.local_matrix(), wanted) < tolerance<N>(8));

        const auto shear = node.local_shear();
        node.set_local_position(random.position());
        node.set_local_rotation(random.rotation());
        node.set_local_scale(random.stretch());
        CHECK(node.local_shear() == shear);

        dmat3 h = glm::transpose(glm::mat3_cast(cast<double>(node.local_rotation()))) *
                  dmat3(dmat4(node.local_matrix()));
        for (int i = 0; i < 3; ++i) h[i] /= double{node.local_scale()[i]};
        constexpr int f = forward_index<N>, u = up_index<N>, r = 3 - f - u;
        CHECK(gap(h[f], dmat3(1)[f]) + std::abs(h[u][r]) < tolerance<N>(1));
        CHECK(std::abs(glm::length(h[u]) - 1) + std::abs(glm::length(h[r]) - 1) < tolerance<N>(1));
        CHECK(gap(shear, {glm::dot(h[0], h[1]), glm::dot(h[0], h[2]), glm::dot(h[1], h[2])}) <
              tolerance<N>(1));

        N copy;
        copy.set_local_state(node.local_state());
        CHECK(gap(copy.world_matrix(), node.local_matrix()) < tolerance<N>(1));

        node.set_local_trs(node.local_trs());
        CHECK(gap(node.local_shear(), {0, 0, 0}) == 0);
        return true;
    });
}

TEST_CASE_TEMPLATE(
    "no surprises in the parts: uniform scales give the product of the rotations, and no shear", N,
    EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        for (N& each : forest.nodes) each.set_local_scale(typename N::vec3(forest.random.between(0.01, 5)));
        CHECK(gap(node.world_rotation(), expected_of(&node).product) < tolerance<N>(1));
        node.set_parent(&forest.any(), Keep::world);
        CHECK(gap(node.local_shear(), {0, 0, 0}) == 0);
        return true;
    });
}

TEST_CASE_TEMPLATE("set then get: a world setter's value is what its getter returns", N, EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        auto& random = forest.random;
        const Expected above = expected_of(node.parent());
        if (above.condition() > well_conditioned) return false;
        if (random.one_in(2))
            node.set_local_matrix(
                typename N::mat4(matrix_of(random.moderate_trs()) * matrix_of(random.trs())));
        const double limit = tolerance<N>(4 * above.condition()), reach = above.reach + 6;
        const auto local_scale = node.local_scale();
        const auto a = random.moderate_trs(), b = random.moderate_trs();

        CHECK(node.set_world_position(a.position) == Status::ok);
        CHECK(node.set_world_rotation(a.rotation) == Status::ok);
        CHECK(gap(node.world_position(), dvec3(a.position)) < limit * reach);
        CHECK(gap(node.world_rotation(), a.rotation) < limit);

        CHECK(node.set_world_pose(b.position, b.rotation) == Status::ok);
        CHECK(gap(node.world_position(), dvec3(b.position)) < limit * reach);
        CHECK(gap(node.world_rotation(), b.rotation) < limit);

        const EulerOrder order = euler_orders[random.below(6)];
        const auto angles = random.vector(-1, 1);
        node.set_world_euler(angles, order);
        CHECK(gap(node.world_euler(order), dvec3(angles)) < 8 * limit);
        node.set_world_euler_degrees(angles * typename N::vec3(50), order);
        CHECK(gap(node.world_euler_degrees(order), dvec3(angles) * 50.0) < 400 * limit);
        CHECK(node.local_scale() == local_scale);

        CHECK(node.set_world_scale(a.scale) == Status::ok);
        CHECK(gap(node.world_scale(), dvec3(a.scale)) < limit);

        const dmat4 matrix = matrix_of(a) * matrix_of(random.trs());
        CHECK(node.set_world_matrix(typename N::mat4(matrix)) == Status::ok);
        CHECK(gap(node.world_matrix(), matrix) < limit * (reach + 12));
        return true;
    });
}

TEST_CASE_TEMPLATE("set then get: after look_at the axis as drawn points at the target", N, EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        const Expected above = expected_of(node.parent());
        if (above.condition() > well_conditioned) return false;
        const auto target = forest.random.vector(-30, 30), up = forest.random.position();
        const dvec3 sight = glm::normalize(dvec3(target) - dvec3(node.world_position()));
        CHECK(node.look_at(target, up) == Status::ok);
        const double limit = tolerance<N>(above.condition());
        CHECK(gap(node.forward(), sight) < limit);

        const Expected world = expected_of(&node);
        if (world.has_zero) return true;
        CHECK(gap(glm::normalize(world.linear() * at_rest<N>(&N::forward)), sight) < limit);
        const dvec3 drawn_up = world.linear() * at_rest<N>(&N::up);
        CHECK(gap(glm::normalize(glm::cross(sight, drawn_up)), glm::normalize(glm::cross(sight, dvec3(up)))) <
              20 * limit);
        return true;
    });
}

TEST_CASE_TEMPLATE(
    "no surprises in the parts: world scale and rotation are the signed lengths and the orthonormalised axes",
    N, EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>&, N& node) {
        const Expected world = expected_of(&node);
        const dmat3 m = world.linear();
        const dvec3 lengths(glm::length(m[0]), glm::length(m[1]), glm::length(m[2]));
        CHECK(gap(node.world_scale(), world.signs * lengths) <= tolerance<N>(world.stretch));
        CHECK(node.is_mirrored() == (world.signs.x * world.signs.y * world.signs.z < 0));
        if (world.has_zero) CHECK(gap(node.world_rotation(), world.product) < tolerance<N>(1));
        if (!node.parent())
            CHECK(sloth::Trs<typename N::value_type>{node.world_position(), node.world_rotation(),
                                                     node.world_scale()} == node.local_trs());
        if (world.condition() > well_conditioned) return false;
        CHECK(gap(node.world_rotation(), world.rotation<typename N::axes_type>()) <
              tolerance<N>(world.condition()));
        return true;
    });
}

TEST_CASE(
    "no surprises in the parts: a matrix setter keeps the signs, clears them, or flips the axis that turns "
    "least") {
    const struct {
        glm::vec3 present, given, expected;
    } rows[] = {{{-1, 1, 1}, {-2, 3, 4}, {-2, 3, 4}}, {{-1, -1, 1}, {2, 3, 4}, {-2, -3, 4}},
                {{1, -1, 1}, {-2, 3, 4}, {2, -3, 4}}, {{-1, -1, -1}, {2, 3, 4}, {2, 3, 4}},
                {{1, 1, 1}, {-2, 3, 4}, {-2, 3, 4}},  {{1, 1, 1}, {2, -3, 4}, {2, -3, 4}},
                {{1, 1, 1}, {2, 3, -4}, {2, 3, -4}},  {{-1, -1, 1}, {-2, 3, 4}, {-2, 3, 4}},
                {{-1, 1, 1}, {2, 0, 4}, {-2, 0, 4}}};
    for (const auto& row : rows) {
        Node node;
        node.set_local_trs({.rotation = yaw(140), .scale = row.present});
        const dmat4 matrix = matrix_of<float>({.rotation = yaw(150), .scale = row.given});
        node.set_local_matrix(glm::mat4(matrix));
        CHECK(gap(node.local_scale(), dvec3(row.expected)) < 1e-5);
        CHECK(gap(node.local_matrix(), matrix) < 1e-5);
    }
}

TEST_CASE_TEMPLATE("derived values agree with GLM on the world matrix", N, EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        const Expected world = expected_of(&node);
        if (world.condition() > well_conditioned) return false;
        const auto v = forest.random.position();
        const dmat3 inverse = glm::inverse(world.linear());
        const dquat rotation = world.rotation<typename N::axes_type>();
        const double limit = tolerance<N>(world.condition()), back = limit * norm(inverse),
                     reach = world.reach + 6;

        CHECK(node.is_invertible());
        CHECK(gap(node.transform_point(v), world.linear() * dvec3(v) + world.position()) <
              limit * (reach + world.stretch));
        CHECK(gap(node.transform_vector(v), world.linear() * dvec3(v)) < limit * world.stretch * 6);
        CHECK(gap(node.transform_direction(v), rotation * dvec3(v)) < limit * 6);
        CHECK(gap(node.inverse_transform_point(v), inverse * (dvec3(v) - world.position())) < back * reach);
        CHECK(gap(node.inverse_transform_vector(v), inverse * dvec3(v)) < back * 6);
        CHECK(gap(node.inverse_transform_direction(v), glm::inverse(rotation) * dvec3(v)) < limit * 6);
        CHECK(gap(node.inverse_world_matrix(), glm::inverse(world.matrix)) < back * reach);
        CHECK(gap(node.normal_matrix(), glm::transpose(inverse)) < back);
        for (const auto direction : {&N::forward, &N::up, &N::right})
            CHECK(gap((node.*direction)(), glm::normalize(world.linear() * at_rest<N>(direction))) < limit);

        const N& other = forest.any();
        const Expected far = expected_of(&other);
        CHECK(gap(other.matrix_relative_to(node), glm::inverse(world.matrix) * far.matrix) <
              back * (reach + far.reach + far.stretch));

        const dvec3 eye = world.position(), ahead = eye + dvec3(node.forward()), up(node.up());
        const bool right_handed =
            glm::cross(at_rest<N>(&N::up), at_rest<N>(&N::right)) == at_rest<N>(&N::forward);
        CHECK(gap(node.view_matrix(), right_handed ? glm::lookAtRH(eye, ahead, up)
                                                   : glm::lookAtLH(eye, ahead, up)) < limit * reach);
        return true;
    });
}

TEST_CASE("a camera-relative matrix keeps millimetres a long way out") {
    BlenderDouble planet, rover;
    planet.set_local_position({1.5e11, 0, 0});
    rover.set_local_trs({.position = {0.125, 6.4e6, 0}, .scale = {2, 2, 2}});
    planet.add_child(rover);
    const glm::mat4 m = rover.camera_relative_matrix({1.5e11, 6.4e6 - 0.001, 0});
    CHECK(gap(m, matrix_of<double>({.position = {0.125, 0.001, 0}, .scale = {2, 2, 2}})) < 1e-8);
}
