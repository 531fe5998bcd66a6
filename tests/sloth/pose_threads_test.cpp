// Const members of one pose, from several threads.

#include "support/rig.hpp"
#include "support/threads.hpp"

using namespace test;

namespace pose_threads_test {

using Pose = sloth::Pose<float>;

/// One of the const members, chosen by `member`, as a number that depends on what it gave for `joint`.
double read(const Pose& pose, std::size_t member, std::size_t joint) {
    const auto size_of = [](const glm::mat4& matrix) { return gap(matrix, dmat4(0)); };
    std::vector<glm::mat4> palette(pose.size());
    const std::uint32_t joints[] = {static_cast<std::uint32_t>(joint)};
    const sloth::Skin<float> skin{joints, pose.skeleton().inverse_binds().first(1)};
    const auto written = [&](Status status, std::size_t at) {
        return status == Status::ok ? size_of(palette[at]) : -1;
    };
    Pose copy(pose.skeleton());
    switch (member) {
    case 0: return size_of(pose.model_matrix(joint));
    case 1: return gap(pose.model_position(joint), dvec3(0));
    case 2: return gap(pose.model_rotation(joint), yaw(0));
    case 3: return gap(pose.model_scale(joint), dvec3(1, 2, 3));
    case 4: return size_of(pose.model_matrix(joint, 0.5F));
    case 5: return written(pose.write_palette(palette, 0.5F), joint);
    case 6: return written(pose.write_palette(skin, palette, 0.25F), 0);
    case 7: return written(pose.skeleton().write_palette(pose.locals(), palette), joint);
    case 8: return size_of(Pose(pose).model_matrix(joint, 0.5F));
    case 9: return size_of((copy = pose).model_matrix(joint));
    // From here on they leave the pose clean.
    case 10: return size_of(pose.model_matrices()[joint]);
    case 11: return written(pose.write_palette(palette), joint);
    case 12: return written(pose.write_palette(skin, palette), 0);
    case 13: return pose.bounds(std::vector(joint + 1, sloth::Aabb<float>{{0, 0, 0}, {1, 1, 1}})).max.x;
    default: return pose.revision() != 0 && !pose.is_dirty() ? 1 : 0;
    }
}

TEST_CASE("many threads call every const member of a dirty pose, whatever its size" *
          doctest::test_suite("threads")) {
    for (const std::uint32_t size : {20U, 400U}) {
        Rig<float> rig(size, size);
        Pose pose(rig.skeleton);
        for (int round = 0; round < 20; ++round) {
            pose.capture();
            if (round % 2 == 0) pose.set_locals(rig.locals);
            for (int write = 0; write < 8; ++write) pose.set_local(rig.random.below(size), rig.random.trs());
            pose.capture();

            struct Read {
                std::size_t member, joint;
                double expected, actual;
            };
            std::vector<Read> reads;
            const Pose alone = pose;
            for (std::size_t i = 0; i < 8 * thread_count; ++i) {
                const std::size_t member = rig.random.below(i < 5 * thread_count ? 10 : 15),
                                  joint = rig.random.below(size);
                reads.push_back({member, joint, read(alone, member, joint), 0});
            }
            in_parallel([&](std::size_t thread) {
                for (std::size_t i = thread; i < reads.size(); i += thread_count)
                    reads[i].actual = read(pose, reads[i].member, reads[i].joint);
            });
            for (const Read& each : reads) CHECK(each.actual == each.expected);
        }
    }
}

}  // namespace pose_threads_test
