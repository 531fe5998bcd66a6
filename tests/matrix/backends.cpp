// Succeeds if the vector types that this build uses are those that its argument names.

#include <cstdio>
#include <string>

#include <sloth/sloth.hpp>

namespace sloth::detail {

struct Sse2;
struct Neon;
struct Wasm;

template <class V>
const char* name_of(baseline::Backend<V>) {
    if (std::same_as<V, Sse2>) return "sse2";
    if (std::same_as<V, Neon>) return "neon";
    return std::same_as<V, Wasm> ? "wasm" : "plain";
}

const char* name_of(auto) { return " avx2"; }

}  // namespace sloth::detail

#ifdef EVERY_KERNEL
template class sloth::Pose<float>;
template class sloth::Skeleton<float>;
template class sloth::Hierarchy<float>;
template class sloth::MotionHistory<sloth::Transform<float>>;

void use_the_rest(std::span<sloth::Trs<float>> locals, const sloth::Layer<float>& layer,
                  sloth::MotionHistory<sloth::Transform<float>>& history, glm::mat4* out) {
    sloth::cross_fade(locals, layer, locals);
    sloth::mix_layers({layer, layer}, locals);
    sloth::add_layer(locals, layer);
    history.interpolate_moving(0.5F,
                               [&](std::uint32_t slot, const glm::mat4& matrix) { out[slot] = matrix; });
}
#endif

int main(int count, char** arguments) {
    std::string names;
    sloth::detail::for_each_backend<float>(
        [&](const char*, auto backend) { names += sloth::detail::name_of(backend); });
    std::puts(names.c_str());
    return count == 2 && names == arguments[1] ? 0 : 1;
}
