#include <memory>

#include <stb_image.h>
#include <glm/gtc/type_ptr.hpp>

#include "rig/gltf/reader.hpp"
#include "rig/text.hpp"

namespace rig::gltf {
namespace {

Wrap to_wrap(int mode) {
    if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return Wrap::clamp;
    return mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::mirror : Wrap::repeat;
}

// glTF allows only these two, which keeps stb's less tested decoders away from a stranger's file.
bool is_png_or_jpeg(std::span<const unsigned char> bytes) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return text.starts_with("\x89PNG") || text.starts_with("\xff\xd8");
}

}  // namespace

Material Reader::read_material(const tinygltf::Material& source) {
    const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
    Material material;
    material.colour = glm::make_vec4(pbr.baseColorFactor.data());
    material.double_sided = source.doubleSided;
    if (source.alphaMode != "OPAQUE") {
        require(source.alphaMode == "MASK" || source.alphaMode == "BLEND",
                "a material has the unknown alphaMode \"", source.alphaMode, '"');
        material.alpha_cutoff = static_cast<float>(std::clamp(source.alphaCutoff, 0.0, 2.0));
    }
    if (pbr.baseColorTexture.index >= 0)
        material.texture = read_texture(at(document_.textures, pbr.baseColorTexture.index));
    return material;
}

std::uint32_t Reader::read_texture(const tinygltf::Texture& source) {
    const auto [known, is_new] = textures_.try_emplace({source.source, source.sampler}, 0);
    if (!is_new) return known->second;

    // A texture has no source when only an extension, such as WebP, supplies its image.
    static const tinygltf::Image no_image;
    const tinygltf::Image& image = source.source < 0 ? no_image : at(document_.images, source.source);
    const auto bytes =
        image.bufferView < 0 ? std::span(image.image) : view_bytes(document_, image.bufferView);
    const auto length = static_cast<int>(bytes.size());
    require(textures_.size() <= limits::textures, "is past the limit of ", limits::textures, " textures");

    glm::ivec2 size(0);
    std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> texels(nullptr, stbi_image_free);
    const auto area = [&] { return static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y); };
    if (is_png_or_jpeg(bytes) && stbi_info_from_memory(bytes.data(), length, &size.x, &size.y, nullptr)) {
        texels_ += area();
        require(texels_ <= limits::texels, "has textures past the limit of ", limits::texels, " texels");
        texels.reset(stbi_load_from_memory(bytes.data(), length, &size.x, &size.y, nullptr, STBI_rgb_alpha));
    }
    if (!texels) {
        const std::string& name = image.uri.empty() ? image.name : image.uri;
        lost_textures_.push_back(concat('"', name.substr(0, 200), '"'));
        return 0;
    }

    known->second = static_cast<std::uint32_t>(model_.geometry.textures.size());
    Texture& texture = model_.geometry.textures.emplace_back();
    texture.size = size;
    texture.rgba.assign(texels.get(), texels.get() + 4 * area());
    if (source.sampler >= 0) {
        const tinygltf::Sampler& sampler = at(document_.samplers, source.sampler);
        texture.wrap = {to_wrap(sampler.wrapS), to_wrap(sampler.wrapT)};
        texture.nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST;
    }
    return known->second;
}

}  // namespace rig::gltf
