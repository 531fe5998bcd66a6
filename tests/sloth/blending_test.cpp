#include "support/random.hpp"

#include <array>

#include <sloth/blending.hpp>

using namespace test;

namespace blending_test {

using sloth::Layer;
using Trs = sloth::Trs<float>;

/// Three random poses, and a mask with both of its ends in it.
template <class T>
struct Clips {
    std::vector<sloth::Trs<T>> a, b, c, out;
    std::vector<T> mask;

    explicit Clips(std::uint32_t size) : out(size) {
        Random<T> random(size);
        for (std::size_t joint = 0; joint < size; ++joint) {
            for (auto* clip : {&a, &b, &c}) clip->push_back(random.trs());
            if (random.one_in(6)) b.back().rotation = a.back().rotation;
            mask.push_back(random.one_in(3) ? static_cast<T>(random.below(2)) : random.between(0, 1));
        }
    }
};

template <class T>
double apart(const sloth::Trs<T>& a, const sloth::Trs<T>& b) {
    return gap(a.position, dvec3(b.position)) + gap(a.rotation, b.rotation) + gap(a.scale, dvec3(b.scale));
}

template <class T>
constexpr double limit = sizeof(T) == sizeof(float) ? 5e-6 : 1e-14;

TEST_CASE_TEMPLATE("a cross-fade gives each joint as blend does, also past its end", T, float, double) {
    auto [a, b, c, out, mask] = Clips<T>(203);
    for (const T weight : {T(0), T(0.3), T(1), T(1.5)}) {
        CHECK(sloth::cross_fade(a, Layer{b, weight}, out) == Status::ok);
        CHECK(sloth::cross_fade(a, Layer{c = b, weight, mask}, c) == Status::ok);
        for (std::size_t joint = 0; joint < a.size(); ++joint) {
            CHECK(apart(out[joint], sloth::blend(a[joint], b[joint], weight)) < limit<T>);
            CHECK(apart(c[joint], sloth::blend(a[joint], b[joint], weight * mask[joint])) < limit<T>);
            if (weight * mask[joint] == 0) CHECK(c[joint] == a[joint]);
        }
    }
}

TEST_CASE("a cross-fade turns at a steady rate, up to half a turn") {
    for (const float degrees : {0.01F, 20.0F, 90.0F, 150.0F, 179.9F}) {
        for (int step = 0; step <= 20; ++step) {
            const float weight = static_cast<float>(step) / 20;
            Trs from[] = {{.rotation = yaw(30)}};
            const Trs to[] = {{.rotation = -yaw(30 + degrees)}};
            sloth::cross_fade(from, {to, weight}, from);
            CHECK(gap(from[0].rotation, yaw(30 + degrees * weight)) < 2e-6);
        }
    }
}

TEST_CASE("three clips mix to the same rotation in every order") {
    const std::array<Trs, 1> x{{{{1, 0, 0}, pitch(90)}}}, y{{{{0, 1, 0}, -yaw(90)}}},
        z{{{{0, 0, 1}, roll(90), {3, 3, 3}}}};
    std::array layers{Layer{x, 0.2F}, Layer{y, 0.3F}, Layer{z, 0.5}};
    const auto lighter = [](const auto& a, const auto& b) { return a.weight < b.weight; };
    do {
        std::array<Trs, 1> out;
        CHECK(sloth::mix_layers(layers, out) == Status::ok);
        CHECK(apart(out[0], {{0.2, 0.3, 0.5}, wxyz(0.851257F, 0.170251F, 0.255377F, 0.425628F), {2, 2, 2}}) <
              2e-6);
    } while (std::next_permutation(layers.begin(), layers.end(), lighter));
}

TEST_CASE("layers of equal weight that lie far apart mix the same in every order") {
    const Trs a[] = {{.rotation = yaw(0)}}, b[] = {{.rotation = yaw(130)}}, c[] = {{.rotation = yaw(250)}};
    Trs first[1], second[1], third[1];
    sloth::mix_layers({{a}, {b}, {c}}, first);
    sloth::mix_layers({{b}, {c}, {a}}, second);
    sloth::mix_layers({{c}, {b}, {a}}, third);
    CHECK(apart(first[0], second[0]) + apart(first[0], third[0]) < 1e-6);
}

TEST_CASE_TEMPLATE("a mix is the weighted mean at any size of weight, and skips a joint with none", T, float,
                   double) {
    const auto [a, b, c, blank, mask] = Clips<T>(43);
    for (const T size : {T(1), std::numeric_limits<T>::min() * 1024, std::numeric_limits<T>::max()}) {
        std::vector out = c, in_place = a;
        const std::vector layers{Layer{a, size / 4, mask}, Layer{c, 0}, Layer{b, size, mask}};
        CHECK(sloth::mix_layers(layers, out) == Status::ok);
        CHECK(sloth::mix_layers({Layer{in_place, size / 4}, Layer{b, size}}, in_place) == Status::ok);
        for (std::size_t joint = 0; joint < a.size(); ++joint) {
            const glm::qua<T> p = a[joint].rotation, q = b[joint].rotation;
            sloth::Trs<T> mean = sloth::blend(a[joint], b[joint], T(0.8));
            mean.rotation = glm::normalize(p + q * T(glm::dot(p, q) < 0 ? -4 : 4));
            CHECK(apart(in_place[joint], mean) < limit<T>);
            CHECK((mask[joint] == 0 ? out[joint] == c[joint] : apart(out[joint], mean) < limit<T>));
        }
    }
}

TEST_CASE("many layers mix on the side of the heaviest, with or without a mask") {
    auto [a, b, c, out, mask] = Clips<float>(139);
    for (const std::vector<float>& ones : {std::vector<float>(), std::vector<float>(139, 1)}) {
        CHECK(sloth::mix_layers({{a, 2, ones}, {out = b, 5}, {c, 0}, {c, 3}}, out) == Status::ok);
        for (std::size_t j = 0; j < a.size(); ++j) {
            const auto aligned = [side = b[j].rotation](glm::quat q) {
                return glm::dot(q, side) < 0 ? -q : q;
            };
            const Trs mean{0.2F * a[j].position + 0.5F * b[j].position + 0.3F * c[j].position,
                           glm::normalize(2.0F * aligned(a[j].rotation) + 5.0F * b[j].rotation +
                                          3.0F * aligned(c[j].rotation)),
                           0.2F * a[j].scale + 0.5F * b[j].scale + 0.3F * c[j].scale};
            CHECK(apart(out[j], mean) < 2e-6);
        }
    }
}

TEST_CASE_TEMPLATE("adding a difference turns the reference into the target", T, float, double) {
    auto [reference, target, deltas, out, mask] = Clips<T>(203);
    CHECK(sloth::difference(reference, target, deltas) == Status::ok);
    CHECK(sloth::add_layer(out = reference, Layer{deltas}) == Status::ok);
    for (std::size_t joint = 0; joint < out.size(); ++joint) {
        CHECK(deltas[joint] == sloth::difference(reference[joint], target[joint]));
        for (glm::length_t axis = 0; axis < 3; ++axis)
            if (reference[joint].scale[axis] == 0) target[joint].scale[axis] = 0;
        CHECK(apart(out[joint], target[joint]) < limit<T>);
    }
}

TEST_CASE("an added layer turns a joint about its own axes, by its weight") {
    const std::vector<Trs> start(2, {{1, 0, 0}, yaw(90), {2, 2, 2}}),
        nod(2, {{0, 4, 0}, pitch(40), {3, 1, 1}});
    const float mask[] = {0.5F, 0};
    for (const float weight : {1.0F, 3.0F}) {
        std::vector locals = start;
        CHECK(sloth::add_layer(locals, Layer{nod, weight, mask}) == Status::ok);
        CHECK(apart(locals[0], {{1, 2 * weight, 0}, yaw(90) * pitch(20 * weight), {2 + 2 * weight, 2, 2}}) <
              2e-6);
        CHECK(locals[1] == start[1]);
    }
}

TEST_CASE("blending refuses bad input whole, and never allocates") {
    Clips<float> clips(11);
    const auto answer = [&](const Layer<float>& layer) {
        std::vector out = clips.c;
        Status status{};
        const Work done = work_of([&] {
            status = sloth::cross_fade(clips.a, layer, out);
            CHECK(sloth::mix_layers({Layer{clips.a}, layer}, out) == status);
            CHECK(sloth::add_layer(out, layer) == status);
        });
        CHECK(done.allocations == 0);
        CHECK((out == clips.c) == (status != Status::ok));
        return status;
    };
    CHECK(answer({clips.b, 0.5F, clips.mask}) == Status::ok);
    CHECK(answer({std::span(clips.b).first(10)}) == Status::size_mismatch);
    CHECK(answer({clips.b, 1, std::span(clips.mask).first(10)}) == Status::size_mismatch);
    CHECK(answer({clips.b, -0.1F}) == sloth::Status::bad_weight);
    for (const float bad : {not_a_number, infinity, -infinity, -1e-30F}) {
        const Status cause = std::isfinite(bad) ? sloth::Status::bad_weight : Status::not_finite;
        CHECK(answer({clips.b, bad}) == cause);
        for (const std::size_t joint : {0U, 7U, 10U}) {
            std::vector mask = clips.mask;
            mask[joint] = bad;
            CHECK(answer({clips.b, 1, mask}) == cause);
            CHECK(answer({clips.b, 0, mask}) == cause);
        }
    }
    CHECK(sloth::cross_fade({}, Layer{clips.b}, clips.out) == Status::size_mismatch);
    CHECK(sloth::difference(clips.a, {}, clips.out) == Status::size_mismatch);
    CHECK(sloth::mix_layers({}, clips.out) == Status::ok);
    CHECK(sloth::cross_fade({}, {}, {}) == Status::ok);
    CHECK(clips.out == std::vector<Trs>(11));
}

TEST_CASE("blending refuses an output that is a shifted part of an input") {
    const Clips<float> clips(20);
    std::vector all = clips.a;
    const auto part = [&](std::size_t first) { return std::span(all).subspan(first, 5); };
    for (const std::size_t first : {1U, 4U, 6U, 9U}) {
        for (const Status status :
             {sloth::cross_fade(part(first), {part(15), 0.5F}, part(5)),
              sloth::cross_fade(part(15), {part(first), 0.5F}, part(5)),
              sloth::mix_layers({{part(15)}, {part(first)}}, part(5)),
              sloth::add_layer(part(5), {part(first)}), sloth::difference(part(first), part(15), part(5)),
              sloth::difference(part(15), part(first), part(5))})
            CHECK(status == Status::overlap);
    }
    CHECK(all == clips.a);
    CHECK(sloth::cross_fade(part(0), {part(10), 0.5F}, part(5)) == Status::ok);
}

/// The arrays have no room to spare, so that AddressSanitizer sees a kernel that overruns.
std::vector<Trs> blended_by(auto backend, const Clips<float>& clips) {
    const std::size_t size = clips.a.size();
    const std::vector<Trs> a = clips.a, b = clips.b;
    const std::vector<float> mask = clips.mask;
    const Layer<float> layers[] = {{a, 0.4F, mask}, {b, 0.7F, mask}, {clips.c, 0.5F}, {a, 0.2F}, {b}};
    std::vector<Trs> all;
    for (std::size_t job = 0; job < 7; ++job) {
        std::vector<Trs> out = clips.c;
        if (job == 0) fade_all(backend, a.data(), {b.data(), 0.9F, mask.data()}, size, out.data());
        if (job == 1) add_all(backend, {b.data(), 0.9F, mask.data()}, size, out.data());
        if (job == 2) fade_all(backend, a.data(), {b.data(), 0.3F}, size, out.data());
        // Two and three layers, with masks and without.
        if (job >= 3) mix_all(backend, job < 5 ? layers : layers + 2, 2 + job % 2, size, out.data());
        all.insert(all.end(), out.begin(), out.end());
    }
    CHECK(all_fractions(backend, sloth::detail::LayerView<float>{a.data(), 1, mask.data()}, size));
    return all;
}

TEST_CASE("each blending kernel agrees with the fallback, for any number of joints") {
    namespace detail = sloth::detail;
    const detail::baseline::Backend<detail::Plain<float>> fallback{};
    detail::for_each_backend<float>([&](const char* name, auto backend) {
        for (std::uint32_t size = 0; size <= 25; ++size) {
            INFO(std::string(name), ", joints: ", size);
            const Clips<float> clips(size);
            const std::vector plain = blended_by(fallback, clips), fast = blended_by(backend, clips);
            for (std::size_t i = 0; i < plain.size(); ++i) CHECK(apart(fast[i], plain[i]) < 2e-6);
        }
    });
}

}  // namespace blending_test

TEST_CASE_TEMPLATE("NaN in an input that has no weight stays out of the output", T, float, double) {
    using Locals = std::vector<sloth::Trs<T>>;
    Random<T> random(1);
    Locals good(19), out(19);
    for (sloth::Trs<T>& local : good) local = random.moderate_trs();
    const T nan = std::numeric_limits<T>::quiet_NaN();
    const glm::vec<3, T> nans(nan);
    const Locals bad(19, {nans, {nan, nans}, nans});
    const std::vector<T> zeros(19, 0), ones(19, 1);
    const auto gives_good = [&](Status status) {
        for (std::size_t joint = 0; joint < 19; ++joint)
            CHECK(gap(matrix_of(out[joint]), matrix_of(good[joint])) < 1e-5);
        return status == Status::ok;
    };
    for (const sloth::Layer<T>& silent : {sloth::Layer<T>{bad, 0}, sloth::Layer<T>{bad, 1, zeros}}) {
        CHECK(gives_good(sloth::cross_fade(good, silent, out)));
        CHECK(gives_good(sloth::mix_layers({silent, sloth::Layer{good}}, out)));
        CHECK(gives_good(sloth::mix_layers({sloth::Layer{good}, silent, sloth::Layer{good}}, out)));
        CHECK(gives_good(sloth::add_layer(out, silent)));
    }
    CHECK(gives_good(sloth::cross_fade(bad, sloth::Layer{good}, out)));
    CHECK(gives_good(sloth::cross_fade(bad, sloth::Layer<T>{good, 1, ones}, out)));
}
