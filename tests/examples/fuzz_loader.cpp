// A libFuzzer target: whatever loads must be safe to pose and to draw. docs/renderer.md has the commands.

#include <cstdlib>

#include "rig/pose_json.hpp"
#include "rig/travel.hpp"

namespace {

// What the GPU would read out of range, where no sanitiser can see it.
void check_ranges(const rig::Model& model) {
    const rig::Geometry& geometry = model.geometry;
    for (const rig::Part& part : model.parts) {
        for (const rig::Primitive& primitive : part.primitives) {
            if (std::max(primitive.material.texture, primitive.material.emission_texture) >=
                geometry.textures.size())
                std::abort();
            for (std::size_t i = 0; i < primitive.index_count; ++i) {
                if (geometry.indices.at(primitive.first_index + i) >= primitive.vertex_count) std::abort();
            }
        }
    }
    for (const rig::Vertex& vertex : geometry.vertices) {
        for (int i = 0; i < 4; ++i) {
            if (vertex.joints[i] >= std::max<std::size_t>(model.skin_joints.size(), 1)) std::abort();
        }
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        const rig::Model model = rig::parse_model({data, size}, "no such folder");
        check_ranges(model);
        rig::pose_json(model, "", std::nullopt, 0, rig::model_matrices(model, rig::rest_pose, 0));
        const rig::Clip& clip = model.clips.empty() ? rig::rest_pose : model.clips.back();
        rig::survey(model, {model, clip, rig::find_travel(model, clip)});
    } catch (const std::runtime_error&) {
        // A refusal is the right answer; any other exception ends the run.
    }
    return 0;
}
