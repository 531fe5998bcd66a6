// Every kernel that this machine can run, against the plain fallback.

#include "support/rig.hpp"

using namespace test;
namespace detail = sloth::detail;

namespace {

struct Results {
    std::vector<glm::mat4> models, columns;
    std::vector<glm::mat3x4> rows;
};

/// The arrays have no room to spare, so that AddressSanitizer sees a kernel that overruns.
Results run(auto backend, const Rig<float>& rig) {
    const std::size_t size =
        static_cast<std::uint32_t>(rig.parents.size());  // g++ fears that size + 1 wraps.
    detail::JointOrder order;
    order.assign(rig.parents);
    const std::vector<sloth::Trs<float>> locals = rig.locals;
    const std::vector<glm::mat4> binds = rig.inverse_binds;

    Results out{std::vector(size + 1, glm::mat4(1)), std::vector<glm::mat4>(size),
                std::vector<glm::mat3x4>(size)};
    const glm::mat4* const models = &out.models[1];
    compute_steps(backend, order.steps.data(), size, locals.data(), &out.models[1]);
    write_products(backend, models, binds.data(), size, out.columns.data());
    write_products(backend, models, binds.data(), size, out.rows.data());

    std::vector whole(size + 1, glm::mat4(1));
    compute_whole(backend, order.whole.data(), size, locals.data(), &whole[1]);
    for (std::size_t joint = 0; joint < size; ++joint) CHECK(gap(whole[joint + 1], models[joint]) == 0);

    std::vector<glm::mat4> direct(size), stacked(size);
    compute_and_write(backend, order.whole.data(), size, locals.data(), &whole[1], binds.data(),
                      direct.data());
    compute_stacked(backend, order.stacked, locals.data(), true, binds.data(), stacked.data());
    for (std::size_t joint = 0; joint < size; ++joint)
        CHECK(gap(direct[joint], out.columns[joint]) + gap(stacked[joint], out.columns[joint]) == 0);
    return out;
}

}  // namespace

TEST_CASE("each batch kernel agrees with the fallback, on every remainder of its width") {
    std::string names;
    detail::for_each_backend<float>([&](const char* name, auto backend) {
        names += std::string(" ") + name;
        for (const std::uint32_t size : {1U, 2U, 3U, 4U, 5U, 6U, 7U, 17U, 41U, 64U, 139U}) {
            INFO(std::string(name), ", joints: ", size);
            Rig<float> rig(size, size);
            const Results plain = run(detail::baseline::Backend<detail::Plain<float>>{}, rig),
                          fast = run(backend, rig);
            for (std::size_t joint = 0; joint < size; ++joint) {
                const Expected model = rig.model(joint);
                const double limit = 2e-5 * (model.stretch + model.reach);
                CHECK(model.error_of(plain.models[joint + 1]) < 16);
                CHECK(gap(fast.models[joint + 1], plain.models[joint + 1]) < limit);
                CHECK(gap(fast.columns[joint], plain.columns[joint]) < limit);
                CHECK(gap(glm::mat4(fast.rows[joint]), glm::mat4(plain.rows[joint])) < limit);
            }

            const auto inspected = [&] {
                return inspect_locals(backend, rig.locals.data(), size, rig.locals.data());
            };
            CHECK((inspected().unit && inspected().finite));
            for (sloth::Trs<float>& local : rig.locals) {
                const glm::quat unit = local.rotation;
                for (const float factor : {1.00001F, 0.99999F}) {
                    local.rotation = unit * factor;
                    CHECK(!inspected().unit);
                }
                local.rotation.z = not_a_number;
                CHECK(!inspected().finite);
                local.rotation = unit;
                local.scale = {1, 2, 3};
            }

            CHECK(inspected().positive);
            for (sloth::Trs<float>& local : rig.locals) {
                for (const glm::vec3& scale :
                     {glm::vec3(-1, 1, 1), glm::vec3(1, 0, 1), glm::vec3(1, 1, -1)}) {
                    local.scale = scale;
                    CHECK(!inspected().positive);
                }
                local.scale = {1, 2, 3};
            }
        }
    });
    MESSAGE("kernels tested:", names);
}

TEST_CASE_TEMPLATE("the node's kernel agrees with GLM's product in double", V, detail::Quad<float>,
                   detail::Plain<double>) {
    using T = typename V::value_type;
    constexpr T unread = std::numeric_limits<T>::quiet_NaN();
    Random<T> random(4);
    for (int i = 0; i < 200; ++i) {
        const glm::mat<4, 4, T> parent(matrix_of(random.moderate_trs()));
        const sloth::Trs<T> local = random.trs();
        const auto [p, q, s] = local;
        const T position[] = {p.x, p.y, p.z, unread}, rotation[] = {q.x, q.y, q.z, q.w},
                scale[] = {s.x, s.y, s.z, unread};
        glm::mat<4, 4, T> out(0);
        detail::compose<T, V>(&parent[0].x, position, rotation, scale, &out[0].x);
        const dmat4 expected = dmat4(parent) * matrix_of(local);
        CHECK(gap(out, expected) < 16 * std::numeric_limits<T>::epsilon() * gap(expected, dmat4(0)));
        CHECK(V::load(scale).xyz_positive() == (s.x > 0 && s.y > 0 && s.z > 0));
    }
}
