#include <cmath>
#include <cstring>
#include <limits>

#include "rig/gltf/reader.hpp"

namespace rig::gltf {
namespace {

// Where a run of elements is in a buffer view. It describes an accessor, or its sparse indices or values.
struct Layout {
    int view;
    std::size_t offset, count, width;
    int component;
    bool normalized;
};

template <class Stored, class Number>
std::vector<Number> convert(const Document& document, const Layout& layout, const std::string& name) {
    const std::string_view bytes = document.view_bytes(layout.view);
    const std::size_t size = layout.width * sizeof(Stored);
    const std::size_t given_stride = at(document.bufferViews, layout.view).byteStride;
    const std::size_t stride = given_stride ? given_stride : size;
    require(stride >= size, name, " has elements wider than its stride");
    require(layout.count > 0, name, " is empty");
    require(layout.offset + (layout.count - 1) * stride + size <= bytes.size(), name,
            " overruns its buffer view");

    std::vector<Number> numbers;
    numbers.reserve(layout.count * layout.width);
    for (std::size_t element = 0; element < layout.count; ++element) {
        for (std::size_t i = 0; i < layout.width; ++i) {
            Stored stored{};
            std::memcpy(&stored, &bytes[layout.offset + element * stride + i * sizeof stored], sizeof stored);
            double value = stored;
            if (std::is_integral_v<Stored> && layout.normalized)
                value = std::max(value / std::numeric_limits<Stored>::max(), -1.0);
            require(std::is_integral_v<Stored> || std::abs(value) <= limits::magnitude, name, " holds ",
                    value, "; numbers must be finite and of magnitude up to ", limits::magnitude);
            numbers.push_back(static_cast<Number>(value));
        }
    }
    return numbers;
}

template <class Number>
std::vector<Number> decode(const Document& document, const Layout& layout, const std::string& name) {
    switch (layout.component) {
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return convert<std::uint8_t, Number>(document, layout, name);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return convert<std::uint16_t, Number>(document, layout, name);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return convert<std::uint32_t, Number>(document, layout, name);
    }
    if constexpr (std::is_floating_point_v<Number>) {
        switch (layout.component) {
        case TINYGLTF_COMPONENT_TYPE_BYTE: return convert<std::int8_t, Number>(document, layout, name);
        case TINYGLTF_COMPONENT_TYPE_SHORT: return convert<std::int16_t, Number>(document, layout, name);
        case TINYGLTF_COMPONENT_TYPE_FLOAT: return convert<float, Number>(document, layout, name);
        }
    }
    refuse(name, " has component type ", layout.component, ", which does not fit its use");
}

std::size_t width_of(const tinygltf::Accessor& accessor) {
    return static_cast<std::size_t>(
        tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(accessor.type)));
}

}  // namespace

template <class Number>
std::vector<Number> Reader::read_numbers(int accessor, std::initializer_list<int> types) {
    const tinygltf::Accessor& source = at(document_.accessors, accessor);
    const std::string name = concat("accessors[", accessor, ']');
    require(std::ranges::count(types, source.type) > 0, name, " has a type that does not fit its use");
    require(source.count > 0, name, " is empty");
    const std::size_t width = width_of(source);
    limits::check(numbers_ += source.count * width, limits::numbers, "numbers in its accessors");

    const Layout dense{source.bufferView,    source.byteOffset, source.count, width,
                       source.componentType, source.normalized};
    auto numbers =
        dense.view < 0 ? std::vector<Number>(dense.count * width) : decode<Number>(document_, dense, name);
    if (!source.sparse.isSparse) return numbers;

    const auto size = [](auto checked) { return static_cast<std::size_t>(checked); };
    const std::size_t count = size(source.sparse.count);
    const auto& indices = source.sparse.indices;
    const auto& values = source.sparse.values;
    require(count <= dense.count, name, " has more sparse values than elements");
    const auto places = decode<std::uint32_t>(
        document_, {indices.bufferView, size(indices.byteOffset), count, 1, indices.componentType, false},
        name);
    const auto patches = decode<Number>(
        document_,
        {values.bufferView, size(values.byteOffset), count, width, dense.component, dense.normalized}, name);
    for (std::size_t i = 0; i < places.size(); ++i) {
        require(places[i] < dense.count, name, " has the sparse index ", places[i], ", beyond its end");
        std::copy_n(&patches[i * width], width, &numbers[places[i] * width]);
    }
    return numbers;
}

std::vector<glm::vec4> Reader::read_vectors(int accessor, std::initializer_list<int> types) {
    const std::vector<float> numbers = read_numbers<float>(accessor, types);
    const std::size_t width = std::min<std::size_t>(width_of(at(document_.accessors, accessor)), 4);
    std::vector<glm::vec4> vectors(numbers.size() / width, {0, 0, 0, 1});
    for (std::size_t i = 0; i < vectors.size(); ++i) std::copy_n(&numbers[i * width], width, &vectors[i].x);
    return vectors;
}

template std::vector<std::uint32_t> Reader::read_numbers(int, std::initializer_list<int>);

}  // namespace rig::gltf
