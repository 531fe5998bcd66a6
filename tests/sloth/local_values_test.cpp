// What users keep in their files. A change that fails a test here breaks those files.

#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

#include <cstdio>
#include <cstdlib>

using namespace test;

namespace {

/// Position, rotation as x y z w, scale, shear and angles; then the mode, the order and the unit.
template <class T>
std::vector<T*> scalars_of(sloth::LocalValues<T>& v) {
    auto& [p, q, s] = v.trs;
    return {&p.x, &p.y, &p.z,       &q.x,       &q.y,       &q.z,       &q.w,       &s.x,
            &s.y, &s.z, &v.shear.x, &v.shear.y, &v.shear.z, &v.euler.x, &v.euler.y, &v.euler.z};
}

/// With enough digits that equal texts mean equal bits.
template <class T>
std::string to_text(sloth::LocalValues<T> values) {
    std::string text;
    char number[40];
    for (const T* scalar : scalars_of(values)) {
        std::snprintf(number, sizeof number, "%.*g ", std::numeric_limits<T>::max_digits10, double{*scalar});
        text += number;
    }
    std::snprintf(number, sizeof number, "%d %d %d", static_cast<int>(values.inherit),
                  static_cast<int>(values.euler_order), static_cast<int>(values.euler_unit));
    return text + number;
}

template <class T>
sloth::LocalValues<T> from_text(std::string text) {
    sloth::LocalValues<T> values;
    char* at = text.data();
    for (T* scalar : scalars_of(values)) *scalar = static_cast<T>(std::strtod(at, &at));
    values.inherit = static_cast<Inherit>(std::strtol(at, &at, 10));
    values.euler_order = static_cast<EulerOrder>(std::strtol(at, &at, 10));
    values.euler_unit = static_cast<EulerUnit>(std::strtol(at, &at, 10));
    return values;
}

template <class N>
void load(N& node, const std::string& text) {
    CHECK(node.set_local_values(from_text<typename N::value_type>(text)) == Status::ok);
}

template <class Enum>
constexpr bool count_from_zero(std::initializer_list<Enum> values) {
    int number = 0;
    for (const Enum value : values)
        if (static_cast<int>(value) != number++) return false;
    return true;
}

static_assert(count_from_zero({Inherit::all, Inherit::rigid, Inherit::position, Inherit::none}));
static_assert(count_from_zero({EulerUnit::none, EulerUnit::radians, EulerUnit::degrees}));
static_assert(count_from_zero({EulerOrder::xyz, EulerOrder::xzy, EulerOrder::yxz, EulerOrder::yzx,
                               EulerOrder::zxy, EulerOrder::zyx}));

/// Ry(450) * Rx(90) takes X to -Z, Y to X and Z to -Y.
constexpr const char* written_sample = "1 2 3 0.5 0.5 -0.5 0.5 7 -5 2 1.5 3 0.75 90 450 0 2 2 2";

}  // namespace

TEST_CASE_TEMPLATE("a written sample keeps its meaning", N, EACH_STORAGE) {
    N parent, node;
    parent.set_local_trs({{10, 0, 0}, roll(30), {2, 2, 2}});
    parent.add_child(node);
    load(node, written_sample);
    CHECK(to_text(node.local_values()) == written_sample);
    CHECK(node.inherit() == Inherit::position);
    CHECK(gap(node.local_euler_degrees(EulerOrder::yxz), {90, 450, 0}) == 0);

    // Before the turn Z is (0, 0, 1), Y is along (0, 1, 0.75), and X along (1, 1.5, 3), which is 3.5 long.
    // Scaled, X is (2, 3, 6), Y is (0, -4, -3) and Z is (0, 0, 2).
    CHECK(gap(node.world_matrix(), dmat4(3, -6, -2, 0, -4, 3, 0, 0, 0, -2, 0, 0, 11, 2, 3, 1)) < 4e-6);
    CHECK(gap(node.local_shear(), {6.0 / 7, 6.0 / 7, 0.6}) < 1e-6);
    CHECK(to_text(N().local_values()) == "0 0 0 0 0 0 1 1 1 1 0 0 0 0 0 0 0 0 0");
    CHECK(N().local_values() == sloth::LocalValues<float>{});
}

TEST_CASE("the slopes of a written sample follow the convention's forward and up") {
    BlenderDouble node;
    load(node, written_sample);
    // Before the turn Y is (0, 1, 0), Z is along (0, 0.75, 1), and X along (1, 1.5, 3).
    CHECK(gap(node.local_matrix(), dmat4(3, -6, -2, 0, -5, 0, 0, 0, 1.2, -1.6, 0, 0, 1, 2, 3, 1)) < 1e-14);
}

TEST_CASE_TEMPLATE("a sheared child saves the same file twice", N, EACH_STORAGE) {
    N parent, child, loaded;
    parent.set_local_scale({3, 1, 1});
    child.set_local_trs({{1, 2, 0}, roll(30)});
    child.set_parent(&parent, Keep::world);
    parent.add_child(loaded);
    load(loaded, to_text(child.local_values()));
    CHECK(to_text(loaded.local_values()) == to_text(child.local_values()));
    CHECK(gap(loaded.transform_point({1, 0, 0}), {1.866025, 2.5, 0}) < 2e-6);
}

TEST_CASE_TEMPLATE("shear is saved at zero scale", N, EACH_STORAGE) {
    N node, loaded;
    CHECK(node.set_local_shear({0.707F, 0, 0}) == Status::ok);
    node.set_local_scale({1, 0, 1});
    load(loaded, to_text(node.local_values()));
    loaded.set_local_scale({1, 1, 1});
    CHECK(gap(loaded.local_shear(), {0.707, 0, 0}) < 1e-6);
    CHECK(std::abs(glm::dot(loaded.right(), loaded.up()) - 0.707F) < 1e-6F);
}

TEST_CASE_TEMPLATE("random nodes survive text and back bit for bit", N, EACH_STORAGE, BlenderDouble) {
    Random<typename N::value_type> random(10);
    std::size_t same = 0, sheared = 0;
    const std::size_t count = std::same_as<N, Node> ? 10'000 : 1'000;
    N node, loaded;
    for (std::size_t i = 0; i < count; ++i) {
        if (random.one_in(2)) {
            node.set_local_trs(random.trs());
        } else {
            node.set_local_matrix(typename N::mat4(matrix_of(random.trs()) * matrix_of(random.trs())));
        }
        const EulerOrder order = euler_orders[random.below(6)];
        switch (random.below(6)) {
        case 0: node.set_local_euler(random.vector(-99, 99), order); break;
        case 1: node.set_local_euler_degrees(random.vector(-9999, 9999), order); break;
        case 2: node.set_local_scale(random.scale()); break;
        case 3: node.rotate(random.rotation()); break;
        default: node.set_inherit(static_cast<Inherit>(random.below(4)), Keep::local);
        }
        const std::string text = to_text(node.local_values());
        load(loaded, text);
        same += to_text(loaded.local_values()) == text && loaded.local_state() == node.local_state() &&
                !(loaded.world_matrix() != node.world_matrix());
        sheared += node.local_values().shear.x != 0;
    }
    CHECK(same == count);
    CHECK(sheared > count / 3);
}

TEST_CASE_TEMPLATE("damaged values are refused, and change nothing", N, EACH_STORAGE) {
    N node;
    node.set_local_euler_degrees({1, 2, 3});
    node.world_matrix();
    const auto before = node.local_state();
    const auto good = from_text<float>(written_sample);
    auto bad = good;
    const auto answer = [&] { return node.set_local_values(std::exchange(bad, good)); };

    for (float* scalar : scalars_of(bad)) {
        for (const float damage : {not_a_number, infinity, -infinity}) {
            *scalar = damage;
            CHECK(answer() == Status::not_finite);
        }
    }
    bad.trs.rotation = wxyz(0, 0, 0, 0);
    CHECK(answer() == Status::degenerate);
    for (const int beyond : {0, 252, 256, -7}) {
        bad.inherit = static_cast<Inherit>(4 + beyond);
        CHECK(answer() == sloth::Status::bad_enumerator);
        bad.euler_order = static_cast<EulerOrder>(6 + beyond);
        CHECK(answer() == sloth::Status::bad_enumerator);
        bad.euler_unit = static_cast<EulerUnit>(3 + beyond);
        CHECK(answer() == sloth::Status::bad_enumerator);
    }
    bad.euler.x += 2;
    CHECK(answer() == sloth::Status::euler_mismatch);
    bad.euler_unit = EulerUnit::radians;
    CHECK(answer() == sloth::Status::euler_mismatch);
    CHECK((node.local_state() == before && !node.is_dirty()));
}

TEST_CASE_TEMPLATE("a file with few digits loads with a unit rotation", N, EACH_STORAGE) {
    N node;
    load(node, "0 0 0 0 0.383 0 0.924 1 1 1 0 0 0 0 45 0 0 2 2");
    CHECK(std::abs(glm::length(node.local_rotation()) - 1) < 3e-7F);
    CHECK(gap(node.local_euler_degrees(), {0, 45, 0}) == 0);
}
