#include "support/checks.hpp"

#include <glm/gtc/matrix_transform.hpp>

using namespace test;

namespace {

/// The front of a glTF model: right-handed, and facing +Z.
struct ModelAxes {
    static constexpr sloth::Axis right = sloth::Axis::negative_x, up = sloth::Axis::y,
                                 forward = sloth::Axis::z;
    static constexpr EulerOrder euler_order = EulerOrder::yxz;
};

struct TwoAxesAlike {
    static constexpr sloth::Axis right = sloth::Axis::x, up = sloth::Axis::negative_x,
                                 forward = sloth::Axis::z;
    static constexpr EulerOrder euler_order = EulerOrder::yxz;
};

static_assert(sloth::AxisConvention<ModelAxes> && !sloth::AxisConvention<TwoAxesAlike> &&
              !sloth::AxisConvention<int>);

template <class T, class Axes>
void check_convention(const dvec3& right, const dvec3& up, const dvec3& forward, EulerOrder order,
                      bool right_handed) {
    sloth::Transform<T, Axes> node;
    CHECK(gap(node.right(), right) + gap(node.up(), up) + gap(node.forward(), forward) == 0);
    node.set_local_euler({1, 2, 3});
    CHECK(gap(node.local_euler(order), {1, 2, 3}) == 0);

    const dvec3 eye(1, 2, 3), target(-4, 6, 5);
    node.set_local_position(eye);
    node.look_at(target);
    CHECK(gap(node.view_matrix(),
              right_handed ? glm::lookAtRH(eye, target, up) : glm::lookAtLH(eye, target, up)) < 1e-5);
}

}  // namespace

TEST_CASE_TEMPLATE("each convention has its directions, Euler order and view matrix", T, float, double) {
    check_convention<T, sloth::RightHandedYUp>({1, 0, 0}, {0, 1, 0}, {0, 0, -1}, EulerOrder::yxz, true);
    check_convention<T, sloth::LeftHandedYUp>({1, 0, 0}, {0, 1, 0}, {0, 0, 1}, EulerOrder::yxz, false);
    check_convention<T, sloth::RightHandedZUp>({1, 0, 0}, {0, 0, 1}, {0, 1, 0}, EulerOrder::zxy, true);
    check_convention<T, sloth::LeftHandedZUp>({0, 1, 0}, {0, 0, 1}, {1, 0, 0}, EulerOrder::zyx, false);
}

TEST_CASE("an engine can bring its own axes") {
    check_convention<float, ModelAxes>({-1, 0, 0}, {0, 1, 0}, {0, 0, 1}, EulerOrder::yxz, true);
}
