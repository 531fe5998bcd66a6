# The examples, against packages that Debian 12 lacks.

# Every recipe as a user would build it: optimised, with no asserts and no precompiled header.
case_recipes() {
    tools libraries
    local recipe
    cmake --fresh -S "$root" -B "$dir" -G Ninja -DEnTT_ROOT="$cache/libraries" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        -DSLOTH_WERROR=ON -DSLOTH_BUILD_BENCH=OFF -DSLOTH_TEST_OPTIONS="-O2;-DNDEBUG" -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
    # They are named one by one, so that a recipe that CMake skipped fails.
    for recipe in "$root"/examples/*.cpp; do
        [[ $recipe == */minimal_shadows.cpp ]] || cmake --build "$dir" -j1 --target "sloth_$(basename "$recipe" .cpp)"
    done
    ctest --test-dir "$dir" --output-on-failure --no-tests=error -R '^recipe\.'
    grep -lZ '^#include <entt/' "$root"/examples/*.cpp | xargs -0 clang-tidy -p "$dir" --quiet
    clang++ -std=c++20 -I"$root/include" -fsyntax-only -w "$dir"/tests/snippets/*.cpp
}

case_newest_vulkan() {
    tools vulkan
    local vulkan=$cache/vulkan
    cmake --fresh -S "$root" -B "$dir" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
        -DCMAKE_CXX_COMPILER=clang++ -DSLOTH_WERROR=ON -DSLOTH_BUILD_{TESTS,BENCH}=OFF -DVulkan_ROOT="$vulkan" -Dglfw3_ROOT="$vulkan"
    grep "^Vulkan_INCLUDE_DIR:PATH=$vulkan" "$dir/CMakeCache.txt"
    cmake --build "$dir" -j1 --target sloth_shadows
    LD_LIBRARY_PATH=$vulkan/lib VK_DRIVER_FILES=$(echo "$vulkan"/share/vulkan/icd.d/lvp_icd*.json) \
        VK_LAYER_PATH=$vulkan/share/vulkan/explicit_layer.d "$here/draw_models" "$dir/bin/sloth_shadows"
}
