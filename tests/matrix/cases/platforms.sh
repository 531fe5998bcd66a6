# The library's tests on other processors and systems, each under its emulator.

cross_libraries=(-Dglm_DIR="$here/glm/headers" -DGLM_HEADERS="$cache/libraries/include"
                 -Ddoctest_DIR="$cache/libraries/lib/cmake/doctest")

case_aarch64() {
    tools oldest_glm libraries
    # Unoptimised, the tests take minutes under the emulator.
    suite aarch64-linux-gnu-g++ -Og '^library(.threads)?$' -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
        -DCMAKE_EXE_LINKER_FLAGS=-static -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 \
        -Dglm_DIR="$cache/oldest_glm/lib/cmake/glm"
    backends neon qemu-aarch64 aarch64-linux-gnu-g++ -static
}

# Without -pthread there are no threads, which the size tests need too.
case_emscripten() {
    tools libraries emscripten
    PATH=$cache/emscripten/bin:$PATH
    suite em++ "-msimd128 $no_exceptions" '^library$' "${cross_libraries[@]}" \
        -DCMAKE_TOOLCHAIN_FILE="$(echo "$cache"/emscripten/lib/emscripten-*/cmake/Modules/Platform/Emscripten.cmake)" \
        -DCMAKE_EXE_LINKER_FLAGS="-sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB" -DCMAKE_CROSSCOMPILING_EMULATOR=node
    suffix=.js
    backends wasm node em++ -msimd128 -msse2
    backends plain node em++
}

mingw=x86_64-w64-mingw32-g++-posix

target_windows() {
    export WINEPREFIX=$dir/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
    suffix=.exe
    gcc_files=$(dirname "$("$mingw" -print-libgcc-file-name)")
    # MinGW's own linker takes a minute over unoptimised templates, and Debian's MinGW ignores -fuse-ld.
    link=(clang++ --target=x86_64-w64-mingw32 -fuse-ld=lld -static -pthread -L"$gcc_files")
    trap 'wineserver -k || true; wineserver -w; rm -rf "$WINEPREFIX"' EXIT
}

case_mingw() {
    tools libraries
    target_windows
    echo "set(CMAKE_CXX_LINK_EXECUTABLE \"${link[*]} <OBJECTS> -o <TARGET>\")" > "$dir/link.cmake"
    suite "$mingw" "-Wa,-mbig-obj $glm_xyzw_aligned" '^library(.threads)?$' -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_USER_MAKE_RULES_OVERRIDE="$dir/link.cmake" -DCMAKE_CROSSCOMPILING_EMULATOR=wine "${cross_libraries[@]}"
    backends sse2 wine "$mingw" -static
    "$mingw" "${strict[@]}" -isystem "$cache/libraries/include" -fsyntax-only "$here/instantiate.cpp"
}

# The kernels' tests where Windows gets AVX2: under g++ when it targets AVX2, and under clang at run time.
case_windows_avx2() {
    [ "$(grep -m1 '^flags' /proc/cpuinfo | grep -owE 'avx2|fma' | wc -l)" -eq 2 ] || skip "it needs a processor with AVX2"
    tools libraries
    target_windows
    local level flags=(-isystem "$cache/libraries/include" -I"$root/tests" -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS)
    cd "$dir"
    grep -l for_each_backend "$root"/tests/sloth/*.cpp | sed 's/.*/#include "&"/' > kernels.cpp
    "$mingw" "${strict[@]}" "${flags[@]}" -c "$root"/tests/support/{main,allocations}.cpp

    # Debian's clang does not find Debian's MinGW by itself.
    local clang=(clang++ --target=x86_64-w64-mingw32 -nostdinc++ -isystem "$gcc_files/include/c++"
                 -isystem "$gcc_files/include/c++/x86_64-w64-mingw32" -femulated-tls)
    backends "sse2 avx2" wine "${clang[@]}" -static -pthread -L"$gcc_files"
    backends "sse2 avx2" wine "$mingw" -static -mavx2
    "${clang[@]}" "${strict[@]}" "${flags[@]}" -c kernels.cpp -o clang.o
    "$mingw" "${strict[@]}" "${flags[@]}" -Wa,-mbig-obj -mavx2 -mfma -c kernels.cpp -o gcc.o
    for object in clang gcc; do
        # clang emits type_info::operator==, which the static libstdc++ also has.
        "${link[@]}" -Wl,--allow-multiple-definition "$object.o" main.o allocations.o -o "$object.exe"
        timeout 600 wine "$object.exe" | tee output
        grep -E 'test cases: +[1-9]' output
    done

    # Debian patches g++ to survive misaligned stack slots, and some other builds crash on them. So the compiler's
    # own notes are searched for a slot of 32 bytes that it takes to be aligned, in the kernels.
    for level in -O0 -O2; do
        "$mingw" "${strict[@]}" "${flags[@]}" -mavx2 -mfma "$level" -DEVERY_KERNEL -S "$here/backends.cpp" \
            -fdump-rtl-final=notes
        tr -s '\n ' ' ' < notes | sed 's/;; Function /\n/g' | grep '^[^(]*avx2::' > kernels
        if grep -E '\(reg/f:DI [67] [bs]p\)( \(const_int [^)]*\))?\)? \[[^]]*S32 A256\]' kernels | cut -d'(' -f1; then
            echo "At $level these functions pass a vector to one that is not inlined" && false
        fi
    done
}

# The manual's setting for lockstep gives the same bits under each compiler, optimisation and processor.
case_lockstep() {
    local build=("${strict[@]}" -DNDEBUG "$here/lockstep.cpp") setting=(-DSLOTH_NO_SIMD -ffp-contract=off -fno-tree-vectorize) output
    local without_avx2=(qemu-x86_64 -cpu Nehalem) with_avx2=(qemu-x86_64 -cpu max)
    cd "$dir"
    g++ "${build[@]}" "${setting[@]}" -o plain
    g++ "${build[@]}" "${setting[@]}" -O2 -mavx2 -mfma -o gcc
    clang++ "${build[@]}" "${setting[@]}" -O2 -mavx2 -mfma -o clang
    aarch64-linux-gnu-g++ "${build[@]}" "${setting[@]}" -O2 -static -o arm
    "${without_avx2[@]}" plain | tee expected
    ./plain > plain.out
    "${with_avx2[@]}" gcc > gcc.out
    "${with_avx2[@]}" clang > clang.out
    qemu-aarch64 arm > arm.out
    for output in *.out; do diff -u expected "$output"; done

    # The hashes can tell: without the setting, one program differs between two processors.
    g++ "${build[@]}" -o default
    "${without_avx2[@]}" default > without
    "${with_avx2[@]}" default > with
    if cmp with without; then echo "The hashes do not see the kernels' rounding" && false; fi
}
