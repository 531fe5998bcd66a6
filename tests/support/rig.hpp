#pragma once

#include <numeric>

#include "random.hpp"

#include <sloth/pose.hpp>

namespace test {

/// A random skeleton whose joints are in no order, with locals of every kind.
template <class T>
struct Rig {
    Random<T> random;
    std::vector<std::int32_t> parents;
    std::vector<glm::mat<4, 4, T>> inverse_binds;
    std::vector<sloth::Trs<T>> locals;
    sloth::Skeleton<T> skeleton;

    Rig(std::uint32_t seed, std::size_t size) : random(seed), parents(size, -1) {
        std::vector<std::size_t> order(size);
        std::iota(order.begin(), order.end(), std::size_t{0});
        for (std::size_t i = 1; i < size; ++i) std::swap(order[i], order[random.below(i + 1)]);
        for (std::size_t i = 0; i < size; ++i) {
            if (i > 0 && !random.one_in(9))
                parents[order[i]] = static_cast<std::int32_t>(order[random.below(i)]);
            inverse_binds.emplace_back(matrix_of(random.moderate_trs()));
            locals.push_back(random.trs());
        }
        CHECK(skeleton.assign(parents, inverse_binds) == Status::ok);
    }

    Expected model(std::size_t joint) const {
        const Expected above =
            parents[joint] < 0 ? Expected{} : model(static_cast<std::size_t>(parents[joint]));
        return above.then(locals[joint], matrix_of(locals[joint]));
    }
};

/// A root and its child, both at the origin.
inline sloth::Pose<float> two_joints() {
    sloth::Skeleton<float> skeleton;
    CHECK(skeleton.assign({-1, 0}) == Status::ok);
    return sloth::Pose<float>(skeleton);
}

}  // namespace test
