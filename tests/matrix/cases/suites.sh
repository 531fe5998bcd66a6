# The library's tests on Linux. A build is costly, so the settings that do not exclude each other share one, and
# only two are optimised.

no_exceptions="-fno-exceptions -fno-rtti -DDOCTEST_CONFIG_NO_EXCEPTIONS_BUT_WITH_ALL_ASSERTS"
glm_wxyz_left="-DGLM_FORCE_QUAT_DATA_WXYZ -DGLM_FORCE_LEFT_HANDED"
glm_xyzw_aligned="-DGLM_FORCE_QUAT_DATA_XYZW -DGLM_FORCE_DEFAULT_ALIGNED_GENTYPES -DGLM_FORCE_INTRINSICS"
newest_libraries=(-Dglm_DIR="$cache/libraries/share/glm" -Ddoctest_DIR="$cache/libraries/lib/cmake/doctest")

# suite COMPILER FLAGS CTEST_REGEX [CMAKE_ARGS...]: builds the library's tests and runs some.
suite() {
    local argument
    "$1" --version
    cmake --fresh -S "$root" -B "$dir" -G Ninja -DCMAKE_CXX_COMPILER="$1" -DCMAKE_CXX_FLAGS="$2" -DCMAKE_BUILD_TYPE=None \
        -DSLOTH_WERROR=ON -DSLOTH_REQUIRE_ALL=ON -DSLOTH_BUILD_BENCH=OFF -DSLOTH_BUILD_EXAMPLES=OFF \
        -DFETCHCONTENT_FULLY_DISCONNECTED=ON "${@:4}"
    # CMake looks elsewhere, in silence, if it does not like the package that it was given.
    for argument in "${@:4}"; do
        [[ $argument != -Dglm_DIR=* ]] || grep -x "glm_DIR:[A-Z]*=${argument#*=}" "$dir/CMakeCache.txt"
    done
    cmake --build "$dir" -j1 --target sloth_tests
    ctest --test-dir "$dir" --output-on-failure --no-tests=error -R "$3"
}

# backends EXPECTED RUNNER COMPILER [FLAGS...]: a program built so must pick these vector types.
backends() {
    "${@:3}" "${strict[@]}" -isystem "$cache/libraries/include" "$here/backends.cpp" -o "$dir/backends${suffix-}"
    "$2" "$dir/backends${suffix-}" "$1"
}

case_gcc_release() { suite g++ "-O2 -DNDEBUG $no_exceptions" library -DCMAKE_CXX_STANDARD=23; }

case_newest_clang() {
    tools libraries clang
    suite "$cache/clang/bin/clang++" "-O2 -DNDEBUG -stdlib=libc++ $no_exceptions $glm_wxyz_left" library \
        "${newest_libraries[@]}"
}

case_newest_gcc() {
    tools libraries gcc
    PATH=$cache/gcc/bin:$PATH
    suite x86_64-conda-linux-gnu-g++ "-DSLOTH_NO_SIMD -DGLM_FORCE_SIZE_T_LENGTH" '^library(.threads)?$' \
        -DCMAKE_CXX_STANDARD=23 "${newest_libraries[@]}"
}

# This build also measures line coverage. Plain counters would lose counts in the tests of threads.
case_address_and_undefined() {
    local sanitisers="-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
    find "$dir" -name '*.gcda' -delete
    suite clang++ "$sanitisers --coverage -fprofile-update=atomic $glm_wxyz_left" '^library(.threads)?$'
    gcovr --gcov-executable "llvm-cov gcov" --root "$root" --filter "$root/include/" --fail-under-line 95 "$dir"
}

# Only tests with threads can race, so only their files are built. Without SIMD, the sanitiser sees each access
# that the kernels make.
case_thread() {
    local flags=("${strict[@]}" -I"$root/tests" -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS -g1 -fsanitize=thread -DSLOTH_NO_SIMD)
    cd "$dir"
    grep -lF '("threads")' "$root"/tests/sloth/*.cpp | sed 's/.*/#include "&"/' > threads.cpp
    # shellcheck disable=SC2086
    g++ "${flags[@]}" $glm_xyzw_aligned threads.cpp "$root"/tests/support/{main,allocations}.cpp -o threads
    timeout 600 ./threads --test-suite-exclude=million | tee output
    grep -E 'test cases: +[1-9]' output
}
