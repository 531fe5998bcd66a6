// The ways in which a large hierarchy is computed.

#include "support/large_world.hpp"

#include <numeric>

using namespace test;

namespace {

/// Stands in for a job system: one job after the other, from the last.
struct Backwards {
    std::size_t calls = 0;

    template <class Job>
    void operator()(std::size_t count, const Job& job) {
        ++calls;
        job(count - 1);
        job(0, count - 1);
    }
};

}  // namespace

TEST_CASE("a large hierarchy gives the same bits however it is read") {
    for (const Layout layout : layouts) {
        CAPTURE(layout);
        LargeWorld large(layout);
        sloth::Hierarchy<float> by_reads = large.world, by_drain = large.world, by_jobs = large.world;
        std::vector<glm::mat4> buffer(large.size);
        for (const std::size_t writes : {0U, 300U}) {
            for (std::size_t i = 0; i < writes; ++i) {
                const sloth::NodeId id = large.ids[large.random.below(large.size)];
                const glm::quat rotation = large.random.rotation();
                for (auto* world : {&large.world, &by_reads, &by_drain, &by_jobs}) {
                    (*world)[id].set_local_rotation(rotation);
                    if (i % 8 == 0 && world != &large.world) (*world)[id].world_matrix();
                }
            }
            const Work batches = work_of([&] { large.world.resolve(); });
            CHECK((writes == 0 ? batches.matrices == large.size : batches.matrices < large.size));
            const auto expected = large.world.world_matrices();
            if (writes != 0) CHECK(large.worst_error(expected) < 16);

            for (std::size_t i = 0; i < large.size; ++i)
                by_reads[large.ids[i * 7919 % large.size]].world_matrix();
            by_drain.drain(0, [&](std::uint32_t slot, const glm::mat4& matrix) { buffer[slot] = matrix; });
            Backwards jobs;
            CHECK(work_of([&] { by_jobs.resolve(jobs); }).allocations == 0);
            CHECK((jobs.calls > 0) == (writes == 0));
            CHECK(work_of([&] {
                      CHECK(same_bits(by_reads.world_matrices(), expected));
                      CHECK(same_bits(by_jobs.world_matrices(), expected));
                      CHECK(same_bits(buffer, expected));
                  }).matrices == 0);
        }
    }
}

#if defined(__cpp_exceptions)
TEST_CASE("a job system that throws halfway loses no node") {
    LargeWorld large(Layout::depth_first);
    const sloth::Hierarchy<float> untouched = large.world;
    CHECK_THROWS(large.world.resolve([](std::size_t, const auto& job) {
        job(1);
        throw 1;
    }));
    CHECK(same_bits(large.world.world_matrices(), untouched.world_matrices()));
}
#endif

TEST_CASE("the hierarchy's kernel on each back end agrees with the plain one") {
    const LargeWorld large(Layout::one_root);
    const auto computed_by = [&](auto backend) {
        sloth::Hierarchy<float> world = large.world;
        auto& storage = sloth::detail::Access::storage(world);
        sloth::detail::mark(storage);
        std::vector<std::uint32_t> indices(world.slot_count());
        std::iota(indices.begin(), indices.end(), 1U);
        const auto skipped = compute_list<sloth::detail::Output::none>(
            backend, storage.for_kernel(), indices, true, static_cast<glm::mat4*>(nullptr));
        CHECK(skipped.dirty < indices.size() / 2);
        sloth::detail::count_computed(storage, indices.size(), skipped);
        return world;
    };
    const auto plain = computed_by(sloth::detail::baseline::Backend<sloth::detail::Plain<float>>{});
    CHECK(large.worst_error(plain.world_matrices()) < 16);
    sloth::detail::for_each_backend<float>([&](const char* name, auto backend) {
        INFO(std::string(name));
        const auto fast = computed_by(backend);
        std::size_t close = 0;
        for (const sloth::NodeId id : large.ids)
            close += gap(fast[id].world_matrix(), plain[id].world_matrix()) < 5e-5;
        CHECK(close == large.size);
    });
}

TEST_CASE("a hierarchy in double keeps millimetres a long way out") {
    sloth::Hierarchy<double, sloth::RightHandedZUp> world;
    const sloth::NodeId planet = world.create(), rover = world.create(planet);
    world[planet].set_local_trs({{1.5e11, 0, 0}, glm::angleAxis(glm::half_pi<double>(), dvec3(0, 0, 1))});
    world[rover].set_local_position({6.4e6, 0.125, 0});
    CHECK(gap(dvec3(world.world_matrices()[rover.slot()][3]), {1.5e11 - 0.125, 6.4e6, 0}) < 1e-4);
}
