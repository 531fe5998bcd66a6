#pragma once

#include <stb_image.h>
#include <glm/gtc/type_precision.hpp>

#include "app/camera.hpp"
#include "sample.hpp"

/// A decoded PNG.
struct Pixels {
    glm::ivec2 size{0};
    std::vector<glm::u8vec3> pixels;

    void decode(const std::string& png) {
        stbi_uc* rgb = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(png.data()),
                                             static_cast<int>(png.size()), &size.x, &size.y, nullptr, 3);
        REQUIRE(rgb);
        for (int i = 0; i < 3 * size.x * size.y; i += 3) pixels.emplace_back(rgb[i], rgb[i + 1], rgb[i + 2]);
        stbi_image_free(rgb);
    }

    /// The colour where `camera` sees the point `world`.
    glm::ivec3 seen_at(const app::Camera& camera, glm::vec3 world) const {
        const glm::vec4 clip = camera.view_projection(size) * glm::vec4(world, 1);
        const glm::uvec2 pixel = (glm::vec2(clip) / clip.w + 1.f) / 2.f * glm::vec2(size);
        REQUIRE(pixel.x < size.x);
        return pixels.at(pixel.y * glm::uvec2(size).x + pixel.x);
    }
};
