# Each way of getting the library, used by the project in consumer/ from outside the checkout.

go_outside() {
    outside=$(mktemp -d)
    trap 'rm -rf "$outside"' EXIT
    cp -r "$here/consumer" "$outside"
    cd "$outside"
    version=$(sed -n 's/^#define SLOTH_VERSION_[A-Z]* //p' "$root/include/sloth/version.hpp" | paste -sd.)
}

# consume HOW FROM [CMAKE_ARGS...]: builds and runs the project.
consume() {
    local build
    build=$(mktemp -d "$outside/build.XXXX")
    cmake -S "$outside/consumer" -B "$build" -G Ninja -DHOW="$1" -DFROM="$2" -DVERSION="$version" "${@:3}"
    cmake --build "$build"
    "$build/consumer"
}

case_consumers() {
    tools oldest_glm
    go_outside
    cmake --fresh -S "$root" -B "$dir" -G Ninja -DSLOTH_BUILD_{TESTS,BENCH,EXAMPLES}=OFF
    cmake --install "$dir" --prefix "$outside/installed"
    mv "$outside/installed" "$outside/moved away"
    consume package "" -DCMAKE_PREFIX_PATH="$outside/moved away;$cache/oldest_glm"
    consume package "" -DCMAKE_PREFIX_PATH="$outside/moved away" -DOWN_GLM=ON
    consume subdirectory "$root" -DOWN_GLM=ON

    git init -q -b main "$outside/remote"
    cp -r "$root"/{CMakeLists.txt,cmake,include} "$outside/remote"
    git -C "$outside/remote" add .
    git -C "$outside/remote" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm snapshot
    consume git "file://$outside/remote"

    consume subdirectory "$root" -DCMAKE_DISABLE_FIND_PACKAGE_glm=ON -DFETCHCONTENT_SOURCE_DIR_GLM="$here/glm/source"

    # A marked copy of GLM's headers wins over the installed ones.
    mkdir consumer/third_party
    cp -r /usr/include/glm consumer/third_party
    echo '#define FROM_OWN_GLM' >> consumer/third_party/glm/detail/setup.hpp
    consume subdirectory "$root" -DVENDORED_GLM=third_party
    consume package "" -DCMAKE_PREFIX_PATH="$outside/moved away" -DVENDORED_GLM="$outside/consumer/third_party"
    cmake -S consumer -B wrong -G Ninja -DHOW=subdirectory -DFROM="$root" -DVENDORED_GLM=third_party/glm 2> errors || true
    grep 'SLOTH_GLM_INCLUDE_DIR must name' errors

    g++ -std=c++20 -I"$outside/moved away/include" "$outside/consumer/main.cpp" -o "$outside/copied"
    "$outside/copied"
}

# The one file is the same code as the separate headers for each kind of vectors, and a recipe needs nothing else.
case_single_header() {
    local compiler recipe=$root/examples/ragdoll.cpp
    "$root/run" single-header
    cp "$root/build/sloth.hpp" "$dir"
    for compiler in g++ "g++ -DSLOTH_NO_SIMD" "aarch64-linux-gnu-g++ -idirafter /usr/include"; do
        echo '#include <sloth/sloth.hpp>' | $compiler -std=c++20 -DNDEBUG -E -P -I"$root/include" -xc++ - -o "$dir/separate.ii"
        echo '#include <sloth.hpp>' | $compiler -std=c++20 -DNDEBUG -E -P -I"$dir" -xc++ - -o "$dir/single.ii"
        diff -wB "$dir/separate.ii" "$dir/single.ii"
    done
    echo '#include <sloth.hpp>' | one_error -std=c++20 g++ -std=c++17 -I"$dir"

    sed 's|^#include <sloth/.*|#include "sloth.hpp"|' "$recipe" > "$dir/recipe.cpp"
    g++ "${strict[@]/#-I*/-I$dir}" "$dir/recipe.cpp" -o "$dir/recipe"
    cmake -DSOURCE="$recipe" -DCOMMAND="$dir/recipe" -P "$root/cmake/run_recipe.cmake"
}

# Both managers would download GLM, so glm/ has a package for each that wraps the installed one.
case_conan() {
    tools managers
    go_outside
    local conan=$cache/managers/bin/conan
    export CONAN_HOME=$outside/home
    "$conan" profile detect
    "$conan" create --no-remote "$here/glm/conan"
    "$conan" create --no-remote "$root" -s compiler.cppstd=20
    "$conan" install --no-remote --requires "sloth/$version" -s compiler.cppstd=20 -g CMakeDeps -g CMakeToolchain \
        --output-folder "$outside/conan"
    consume package "" -DCMAKE_BUILD_TYPE=Release -DCMAKE_TOOLCHAIN_FILE="$outside/conan/conan_toolchain.cmake" \
        -DPACKAGED_GLM=ON -DCONAN=ON
}

case_vcpkg() {
    tools managers
    go_outside
    # A manifest cannot compute its version.
    grep -F "\"version\": \"$version\"" "$root/packaging/vcpkg/sloth/vcpkg.json"
    export VCPKG_ROOT=$cache/managers/share/vcpkg VCPKG_FORCE_SYSTEM_BINARIES=1 VCPKG_DISABLE_METRICS=1
    "$cache/managers/bin/vcpkg" install sloth --overlay-ports="$root/packaging/vcpkg" --overlay-ports="$here/glm/vcpkg" \
        --binarysource=clear --downloads-root="$outside/downloads" --x-{buildtrees,packages}-root="$outside/work" \
        --x-install-root="$outside/installed" --enforce-port-checks
    consume package "" -DCMAKE_TOOLCHAIN_FILE="$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" \
        -DVCPKG_INSTALLED_DIR="$outside/installed" -DPACKAGED_GLM=ON
}
