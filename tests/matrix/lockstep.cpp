// Prints a hash of the bits that each part of the library computes, to be compared between machines.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numbers>
#include <random>

#include <sloth/sloth.hpp>

// The C library's trigonometry is not the same everywhere, so a lockstep game links its own. These series
// stand in for that.
namespace series {

constexpr double right_angle = std::numbers::pi / 2;

double sine(double x) {
    x = std::remainder(x, 4 * right_angle);
    double sum = 0;
    for (int n = 31; n > 1; n -= 2) sum = (1 - sum) * x * x / (n * (n - 1));
    return x * (1 - sum);
}

double length(double x, double y) { return std::sqrt(x * x + y * y); }

double angle(double y, double x) {
    if (x < 0) return std::copysign(2 * right_angle, y) - angle(y, -x);
    if (y == 0) return y;
    for (int halvings = 0; halvings < 4; ++halvings) x += length(x, y);
    const double slope = y / x;
    double sum = 0;
    for (int n = 17; n > 0; n -= 2) sum = 1.0 / n - sum * slope * slope;
    return 16 * slope * sum;
}

}  // namespace series

#define TRIGONOMETRY(T, f)                                                                           \
    T sin##f(T x) noexcept { return static_cast<T>(series::sine(x)); }                               \
    T cos##f(T x) noexcept { return static_cast<T>(series::sine(series::right_angle - x)); }         \
    T atan2##f(T y, T x) noexcept { return static_cast<T>(series::angle(y, x)); }                    \
    T acos##f(T x) noexcept { return static_cast<T>(series::angle(std::sqrt(1 - 1.0 * x * x), x)); } \
    T hypot##f(T x, T y) noexcept { return static_cast<T>(series::length(x, y)); }                   \
    void sincos##f(T x, T sine[], T cosine[]) noexcept {                                             \
        *sine = static_cast<T>(series::sine(x));                                                     \
        *cosine = static_cast<T>(series::sine(series::right_angle - x));                             \
    }

extern "C" {
TRIGONOMETRY(double, )
TRIGONOMETRY(float, f)
}

namespace {

constexpr std::size_t count = 21;
constexpr int rounds = 100;

template <class T>
class Simulation {
public:
    void run() {
        std::array<sloth::Transform<T>, count> nodes;
        for (std::size_t i = 1; i < count; ++i) nodes[(i - 1) / 2].add_child(nodes[i]);
        part("nodes", [&] {
            for (auto& node : nodes) edit(node);
            for (auto& node : nodes) read(node);
        });
        part("Euler angles", [&] {
            done(nodes[3].set_local_euler(vector()));
            done(nodes[7].rotate_euler_degrees(vector() * T(90), sloth::Space::world));
            add(nodes[15].world_euler());
        });

        for (std::size_t i = 0; i < count; ++i)
            ids_[i] = world_.create(i == 0 ? sloth::NodeId() : ids_[(i - 1) / 2]);
        part("hierarchy", [&] { move_the_world(); });

        std::array<std::int32_t, count> parents{-1};
        for (std::size_t i = 1; i < count; ++i) parents[i] = static_cast<std::int32_t>((i - 1) / 2);
        sloth::Skeleton<T> skeleton;
        done(skeleton.assign(parents));
        pose_ = sloth::Pose<T>(skeleton);
        part("pose", [&] { animate(); });
        part("blending", [&] { blend(); });
        part("IK", [&] { solve(); });

        sloth::Skeleton<float> arm;
        done(arm.assign({-1, 0}));
        done(world_[ids_[1]]
                 .add_pose(sloth::Pose(arm))
                 ->set_local(0, {{1, 2, 3}, glm::quat(0.8F, glm::vec3(0.6F, 0, 0)), {1, 2, 1}}));
        done(world_[ids_[9]].attach(ids_[1], 1, sloth::Keep::local));
        part("history", [&] { draw_between_ticks(); });
    }

private:
    using vec3 = glm::vec<3, T>;
    using mat4 = glm::mat<4, 4, T>;
    using Locals = std::array<sloth::Trs<T>, count>;

    template <class Round>
    void part(const char* name, Round round) {
        hash_ = 0;
        for (int i = 0; i < rounds; ++i) round();
        std::printf("%s in %zu bytes: %016llx\n", name, sizeof(T), static_cast<unsigned long long>(hash_));
    }

    template <class Value>
    void add(const Value& value) {
        std::array<unsigned char, sizeof value> bytes{};
        std::memcpy(bytes.data(), &value, sizeof value);
        for (const unsigned char byte : bytes) hash_ = (hash_ ^ byte) * 0x100000001B3;
    }

    /// A refusal would leave nothing to compare.
    static void done(sloth::Status status) {
        if (status == sloth::Status::ok) return;
        std::puts(sloth::to_string(status));
        std::exit(1);
    }

    // Braces fix the order in which the numbers are drawn.
    T fraction() { return static_cast<T>(random_() % 1000 + 1) / 1001; }
    vec3 vector() { return vec3{fraction(), fraction(), fraction()} * T(2) - T(1); }
    glm::qua<T> rotation() { return glm::normalize(glm::qua<T>{fraction(), vector()}); }
    sloth::Trs<T> local() {
        return {vector(), rotation(), random_() % 2 == 0 ? vec3(1) : vector() / T(4) + T(1)};
    }
    Locals locals() {
        Locals all;
        for (sloth::Trs<T>& each : all) each = local();
        return all;
    }

    template <class Node>
    void edit(Node&& node) {
        const sloth::Trs<T> trs = local();
        done(node.set_local_trs(local()));
        switch (random_() % 8) {
        case 0: return done(node.set_world_pose(trs.position, trs.rotation));
        case 1: return done(node.set_world_matrix(sloth::to_matrix(trs)));
        case 2: return done(node.look_at(trs.position));
        case 3: return done(node.rotate_around(trs.position, trs.rotation));
        case 4: return done(node.rotate(trs.rotation, sloth::Space::local));
        default: return;
        }
    }

    template <class Node>
    void read(const Node& node) {
        add(node.world_matrix());
        add(node.world_rotation());
        add(node.world_scale());
        add(node.inverse_world_matrix());
    }

    void move_the_world() {
        for (const sloth::NodeId id : ids_) edit(world_[id]);
        const sloth::Trs<T> body = local();
        done(world_.set_world_poses({&ids_[2], 1}, {&body.position, 1}, {&body.rotation, 1}));
        done(world_.drain_into(0, matrices_));
        add(matrices_);
        read(world_[ids_.back()]);
    }

    void animate() {
        done(pose_.set_locals(locals()));
        add(pose_.model_rotation(count - 1));
        done(pose_.set_model_rotation(3, rotation()));
        done(pose_.write_palette(matrices_));
        add(matrices_);
        pose_.capture();
        done(pose_.write_palette(matrices_, fraction()));
        add(matrices_);
    }

    void blend() {
        const Locals from = locals(), to = locals();
        Locals out;
        done(sloth::cross_fade<T>(from, {to, fraction()}, out));
        add(out);
        done(sloth::mix_layers<T>({{from, fraction()}, {to, fraction()}}, out));
        done(sloth::add_layer<T>(out, {to, fraction()}));
        add(out);
        add(sloth::blend(from[0], to[0], fraction()));
    }

    void solve() {
        done(pose_.set_locals(locals()));
        const T weight = (std::min)(2 * fraction(), T(1));
        done(sloth::solve_two_bone(pose_, 1, 3, 7, {.target = vector(), .pole = vector(), .weight = weight}));
        done(sloth::aim(pose_, 2, {.target = vector(), .axis = vector(), .max_angle = 3 * fraction()}));
        for (const sloth::Trs<T>& each : pose_.locals()) add(each);
    }

    void draw_between_ticks() {
        animate();
        move_the_world();
        history_.capture(world_);
        const T alpha = fraction();
        add(history_.motion(ids_[5].slot()).interpolate(alpha));
        history_.begin_frame(alpha);
        done(history_.drain_drawn(0,
                                  [&](std::uint32_t, const sloth::Motion<T>& drawn) { add(drawn.current); }));
    }

    std::mt19937 random_{1};
    std::uint64_t hash_ = 0;
    sloth::Pose<T> pose_;
    sloth::Hierarchy<T> world_;
    sloth::MotionHistory<sloth::Hierarchy<T>> history_;
    std::array<sloth::NodeId, count> ids_;
    std::array<mat4, count> matrices_{};
};

}  // namespace

int main() {
    Simulation<float>().run();
    Simulation<double>().run();
}
