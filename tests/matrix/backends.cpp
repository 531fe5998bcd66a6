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

// These bring in every kernel.
template class sloth::Pose<float>;
template class sloth::Skeleton<float>;
template class sloth::Hierarchy<float>;
template const sloth::detail::BlendKernels<float>& sloth::detail::blend_kernels<float>() noexcept;

int main(int count, char** arguments) {
    std::string names;
    sloth::detail::for_each_backend<float>(
        [&](const char*, auto backend) { names += sloth::detail::name_of(backend); });
    std::puts(names.c_str());
    return count == 2 && names == arguments[1] ? 0 : 1;
}
