#include <cerrno>
#include <memory>

#include <stb_image.h>
#include <glm/gtc/type_ptr.hpp>

#include "rig/gltf/reader.hpp"

namespace rig::gltf {
namespace {

// The index of a texture's image, or a negative number if it has none. An extension such as WebP's may be the
// only place that gives it.
int image_of(const tinygltf::Texture& texture) {
    for (const auto& [name, extension] : texture.extensions) {
        if (texture.source < 0 && extension.Has("source") && extension.Get("source").IsInt())
            return extension.Get("source").GetNumberAsInt();
    }
    return texture.source;
}

}  // namespace

Material Reader::read_material(const tinygltf::Material& source) {
    const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
    Material material;
    material.colour = glm::make_vec4(pbr.baseColorFactor.data());
    material.double_sided = source.doubleSided;
    material.blend = source.alphaMode == "BLEND";
    require(material.blend || source.alphaMode == "MASK" || source.alphaMode == "OPAQUE",
            "a material has the unknown alphaMode \"", source.alphaMode, '"');
    if (source.alphaMode == "MASK")
        material.alpha_cutoff = static_cast<float>(std::clamp(source.alphaCutoff, 0.0, 2.0));
    if (pbr.baseColorTexture.index >= 0)
        material.texture = read_texture(at(document_.textures, pbr.baseColorTexture.index));

    if (source.emissiveFactor.empty()) return material;
    material.emission = glm::make_vec3(source.emissiveFactor.data());
    if (source.emissiveTexture.index >= 0 && material.emission != glm::vec3(0)) {
        material.emission_texture = read_texture(at(document_.textures, source.emissiveTexture.index));
        // Such a texture is mostly black, so white in place of a lost one would wash the model out.
        if (material.emission_texture == 0) material.emission = glm::vec3(0);
    }
    return material;
}

std::uint32_t Reader::read_texture(const tinygltf::Texture& source) {
    const int image = image_of(source);
    const auto [known, is_new] = textures_.try_emplace({image, source.sampler}, 0);
    if (!is_new) return known->second;
    limits::check(textures_.size(), limits::textures, "textures");
    if (image < 0 || image >= std::ssize(document_.images)) {
        lost_textures_["has no image"].insert(source.name);
        return 0;
    }

    std::optional<Texture> texture = read_image(at(document_.images, image));
    if (!texture) return 0;
    if (source.sampler >= 0) {
        const tinygltf::Sampler& sampler = at(document_.samplers, source.sampler);
        texture->wrap_s = sampler.wrapS;
        texture->wrap_t = sampler.wrapT;
        texture->mag_filter = sampler.magFilter;
        texture->min_filter = sampler.minFilter;
    }
    known->second = static_cast<std::uint32_t>(model_.geometry.textures.size());
    model_.geometry.textures.push_back(std::move(*texture));
    return known->second;
}

std::optional<Texture> Reader::read_image(const tinygltf::Image& image) {
    const auto lose = [&](const auto&... cause) {
        lost_textures_[concat(cause...)].insert(image.name);
        return std::nullopt;
    };
    std::string fetched;
    try {
        if (image.bufferView < 0) fetched = document_.fetch(image.uri);
    } catch (const std::runtime_error& cause) {
        return lose("cannot be read (", cause.what(), ')');
    }
    const std::string_view bytes =
        image.bufferView < 0 ? std::string_view(fetched) : document_.view_bytes(image.bufferView);
    // glTF allows only these two, which also keeps untrusted files away from stb's less tested decoders.
    if (!bytes.starts_with("\x89PNG") && !bytes.starts_with("\xff\xd8"))
        return lose("is not PNG or JPEG but ", other_format(bytes).value_or("of an unknown format"),
                    bytes.starts_with("RIFF") ? concat("; convert it with ", converter) : "");

    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto length = static_cast<int>(bytes.size());
    glm::ivec2 size(0);
    const auto area = [&] { return static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y); };
    if (!stbi_info_from_memory(data, length, &size.x, &size.y, nullptr)) return lose("is damaged");
    limits::check(texels_ += area(), limits::texels, "texels");
    errno = 0;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> texels(
        stbi_load_from_memory(data, length, &size.x, &size.y, nullptr, STBI_rgb_alpha), stbi_image_free);
    if (!texels && errno == ENOMEM) throw std::bad_alloc();
    if (!texels) return lose("is damaged");
    return Texture{glm::uvec2(size), {texels.get(), texels.get() + 4 * area()}};
}

}  // namespace rig::gltf
