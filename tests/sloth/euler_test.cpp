#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

#include <string_view>

#include <glm/gtc/matrix_transform.hpp>

using namespace test;

namespace {

std::string_view name_of(EulerOrder order) {
    return std::string_view("xyzxzyyxzyzxzxyzyx").substr(3 * static_cast<std::size_t>(order), 3);
}

/// The product of GLM's axis rotations, in the order of the letters.
dmat3 product_as_written(const dvec3& degrees, EulerOrder order) {
    dmat4 m(1);
    for (const char letter : name_of(order))
        m = glm::rotate(m, glm::radians(degrees[letter - 'x']), dmat3(1)[letter - 'x']);
    return {m};
}

}  // namespace

TEST_CASE_TEMPLATE("angles as typed: they read back, and mean the product as written", N, EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        const EulerOrder order = euler_orders[forest.random.below(6)],
                         other = euler_orders[forest.random.below(6)];
        const auto typed = forest.random.vector(-800, 800);
        const dmat3 expected = product_as_written(dvec3(typed), order);
        node.set_local_euler_degrees(typed, order);
        node.translate(forest.random.position(), Space::local);
        node.set_local_scale(forest.random.scale());
        CHECK(node.local_euler_degrees(order) == typed);
        CHECK(gap(node.local_euler(order), glm::radians(dvec3(typed))) < 50 * epsilon<N>);
        CHECK(gap(glm::mat3_cast(node.local_rotation()), expected) < 50 * epsilon<N>);
        CHECK(gap(product_as_written(dvec3(node.local_euler_degrees(other)), other), expected) <
              100 * epsilon<N>);

        const auto radians = forest.random.vector(-9, 9);
        node.set_local_euler(radians, order);
        CHECK(node.local_euler(order) == radians);
        CHECK(gap(node.local_euler_degrees(order), glm::degrees(dvec3(radians))) < 3000 * epsilon<N>);
        return true;
    });
}

TEST_CASE_TEMPLATE("every other way to change the rotation ends the typed angles", N, EACH_STORAGE) {
    using Setter = void (*)(N&);
    const Setter setters[] = {
        [](N& n) { n.set_local_rotation(yaw(10)); },
        [](N& n) { n.set_local_trs({.rotation = yaw(10)}); },
        [](N& n) { n.set_local_matrix(glm::mat4_cast(yaw(10))); },
        [](N& n) { n.set_world_rotation(yaw(10)); },
        [](N& n) {
            n.rotate_euler_degrees({0, -20, 0});
        },
        [](N& n) { n.look_at(yaw(10) * glm::vec3(0, 0, -1)); },
    };
    for (const Setter set : setters) {
        N node;
        node.set_local_euler_degrees({0, 390, 0});
        set(node);
        CHECK(gap(node.local_euler_degrees(), {0, 10, 0}) < 1e-4);
    }
}

TEST_CASE_TEMPLATE("extraction is right at and near gimbal lock", N, Node, BlenderDouble) {
    double worst = 0;
    for (const EulerOrder order : euler_orders) {
        const std::string_view axes = name_of(order);
        for (const double middle : {-90.0, 90.0, 89.9999, -89.99}) {
            // Near the lock a coarser grid does.
            const int step = std::abs(middle) == 90 ? 5 : 45;
            for (int first = -180; first < 180; first += step) {
                for (int last = -180; last < 180; last += step) {
                    dvec3 degrees(middle);
                    degrees[axes[0] - 'x'] = first;
                    degrees[axes[2] - 'x'] = last;
                    const dquat expected = sloth::from_euler(glm::radians(degrees), order);
                    N node;
                    node.set_local_rotation(cast<typename N::value_type>(expected));
                    const double error =
                        gap(sloth::from_euler(dvec3(node.local_euler(order)), order), expected);
                    if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
                }
            }
        }
    }
    CHECK(worst < 40 * epsilon<N>);
}

TEST_CASE("at gimbal lock the turn goes into the first angle") {
    CHECK(gap(glm::degrees(sloth::to_euler(yaw(30) * pitch(90), EulerOrder::yxz)), {90, 30, 0}) < 1e-4);
    CHECK(!std::signbit(sloth::to_euler(sloth::from_euler({0, 0, 0}, EulerOrder::xyz), EulerOrder::xyz).z));
}

TEST_CASE_TEMPLATE("a huge angle in degrees is exact", N, EACH_STORAGE) {
    N node;
    node.set_local_euler_degrees({0, 3'600'090, 0});
    CHECK(gap(node.local_rotation(), yaw(90)) < 1e-6);
}

TEST_CASE("the nearest triple is the one that was near all along") {
    Random<double> random(1);
    for (int i = 0; i < 600; ++i) {
        const EulerOrder order = euler_orders[i % 6];
        dvec3 typed = random.vector(-900, 900);
        const bool locked = i % 5 == 0;
        if (locked) typed[name_of(order)[1] - 'x'] = 90.0 + 180.0 * (i % 4);
        const dvec3 reference = typed + random.vector(-20, 20);
        const dvec3 extracted = sloth::to_euler(sloth::from_euler(glm::radians(typed), order), order);

        const dvec3 nearest = sloth::nearest_euler_degrees(glm::degrees(extracted), reference, order);
        CHECK(gap(product_as_written(nearest, order), product_as_written(typed, order)) < 1e-9);
        CHECK(gap(nearest, reference) <= gap(typed, reference) + 1e-6);
        if (!locked)
            CHECK(gap(sloth::nearest_euler(extracted, glm::radians(reference), order), glm::radians(typed)) <
                  1e-9);
    }
}
