# What Debian 12 lacks comes from conda-forge, into a cache. Delete the cache to move on to newer versions.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/sloth/conda
declare -A packages_of=(
    [libraries]="glm doctest entt"
    [clang]="clangxx libcxx-devel"
    [vulkan]="libvulkan-headers libvulkan-loader mesa-lavapipe vulkan-validation-layers shaderc glfw"
    [gcc]="gxx_linux-64 cmake"
    [oldest_glm]="glm=0.9.9.4"
    [emscripten]="emscripten nodejs"
    [managers]="conan vcpkg"
)

# The exit status of a case that cannot run on this machine.
skipped=77

# skip REASON: ends the case. With SLOTH_STRICT=ON that is a failure.
skip() {
    echo "$1"
    [ "${SLOTH_STRICT-OFF}" = OFF ] || exit 1
    exit "$skipped"
}

# tools NAME...: makes sure that $cache/NAME holds its packages.
tools() {
    local name
    for name; do
        ! has_tools "$name" || continue
        command -v micromamba > /dev/null || skip "it needs micromamba, to install ${packages_of[$name]}"
        mkdir -p "$cache"
        {
            flock 9
            has_tools "$name" || install_tools "$name"
        } 9> "$cache/lock"
    done
}

# The list is written last, so that an interrupted or outdated install is made again.
has_tools() { [ "$(cat "$cache/$1/packages" 2> /dev/null)" = "${packages_of[$1]}" ]; }

install_tools() {
    rm -rf "${cache:?}/$1"
    # shellcheck disable=SC2086
    micromamba create -q -y -p "$cache/$1" --override-channels -c conda-forge ${packages_of[$1]}
    echo "${packages_of[$1]}" > "$cache/$1/packages"
}

fetch_all_tools() { tools libraries clang vulkan gcc oldest_glm emscripten managers; }
