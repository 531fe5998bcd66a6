#include "support/rig.hpp"

#include <thread>

using namespace test;

TEST_CASE("many threads read one pose between its ticks, whatever its size" *
          doctest::test_suite("threads")) {
    for (const std::uint32_t size : {20U, 400U}) {
        Rig<float> rig(size, size);
        sloth::Pose<float> pose(rig.skeleton);
        pose.capture();
        pose.set_locals(rig.locals);
        pose.capture();
        std::vector<glm::mat4> expected[2];
        for (std::size_t end = 0; end < 2; ++end) {
            expected[end].resize(size);
            pose.write_palette(expected[end], static_cast<float>(end));
        }

        double errors[2] = {};
        const auto read = [&](std::size_t end) {
            std::vector<glm::mat4> palette(size);
            for (int round = 0; round < 40; ++round) {
                pose.write_palette(palette, static_cast<float>(end));
                for (std::size_t joint = 0; joint < size; joint += 19)
                    errors[end] += gap(palette[joint], expected[end][joint]);
            }
        };
        std::thread other(read, std::size_t{0});
        read(1);
        other.join();
        CHECK(errors[0] + errors[1] == 0);
    }
}
