#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

#include "expected.hpp"

namespace test {

/// Seeded values. They are built from the engine's raw output, which is the same in every standard library.
template <class T>
class Random {
public:
    using vec3 = glm::vec<3, T>;

    explicit Random(std::uint32_t seed) : engine_(seed) {}

    std::size_t below(std::size_t count) { return engine_() % count; }
    bool one_in(std::size_t count) { return below(count) == 0; }
    T between(double low, double high) {
        return static_cast<T>(low + (high - low) * static_cast<double>(engine_()) / 0x1p32);
    }
    vec3 vector(double low, double high) {
        return {between(low, high), between(low, high), between(low, high)};
    }
    vec3 position() { return vector(-3, 3); }

    glm::qua<T> rotation() {
        const T w = between(-1, 1);
        return glm::normalize(glm::qua<T>(w, vector(-1, 1)));
    }

    /// Stretched, and at times mirrored.
    vec3 stretch() {
        vec3 scale = vector(0.5, 2);
        for (int i = 0; i < 3; ++i) scale[i] *= one_in(4) ? T(-1) : T(1);
        return scale;
    }

    /// At times also tiny, thin or zero.
    vec3 scale() {
        vec3 scale = stretch();
        if (one_in(10)) scale *= T(1e-4);
        if (one_in(20)) scale[static_cast<int>(below(3))] *= T(0.01);
        for (int i = 0; i < 3; ++i) scale[i] *= one_in(40) ? T(0) : T(1);
        return scale;
    }

    sloth::Trs<T> trs() { return {position(), rotation(), scale()}; }
    sloth::Trs<T> moderate_trs() { return {position(), rotation(), stretch()}; }

private:
    std::mt19937 engine_;
};

/// A few random trees, with scales of every kind.
template <class N>
struct Forest {
    Random<typename N::value_type> random;
    std::vector<N> nodes;

    explicit Forest(std::uint32_t seed, std::size_t size = 8) : random(seed), nodes(size) {
        for (std::size_t i = 0; i < size; ++i) {
            nodes[i].set_local_trs(random.trs());
            if (i > 0 && !random.one_in(5)) nodes[random.below(i)].add_child(nodes[i]);
        }
    }

    N& any() { return nodes[random.below(nodes.size())]; }
};

/// Calls `check(forest, node)` on many forests. It returns whether its case applied, and enough of them must.
template <class N, class Check>
void for_random_nodes(Check&& check) {
    constexpr std::uint32_t forests = 300;
    std::uint32_t applied = 0;
    for (std::uint32_t seed = 0; seed < forests; ++seed) {
        CAPTURE(seed);
        Forest<N> forest(seed);
        applied += check(forest, forest.any()) ? 1U : 0U;
    }
    CHECK(applied > forests / 10);
}

}  // namespace test
