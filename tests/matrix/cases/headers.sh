# What the headers promise to the files that include them.

# A folder of detail/ includes only those before it, also by way of a public header.
check_layers() {
    local layers=(simd maths tree blending changes node pose hierarchy ik motion) folder allowed="" status=0
    diff <(printf '%s\n' "${layers[@]}" | sort) <(find sloth/detail -mindepth 1 -type d -printf '%f\n' | sort)
    for folder in "${layers[@]}"; do
        allowed+="|$folder"
        # Without the system's headers this takes milliseconds.
        g++ -std=c++20 -MM -MG -nostdinc -I. -w -DSLOTH_DETAIL_KERNELS='<cstddef>' -xc++ sloth/detail/"$folder"/* |
            grep -o 'sloth/[^ ]*' | xargs realpath --relative-to=sloth/detail | sort -u > "$dir/reached"
        grep -q "^$folder/" "$dir/reached"
        if grep -E '^[a-z_]+/' "$dir/reached" | grep -vE "^(${allowed#|})/"; then
            echo "detail/$folder reaches these files of a later folder" && status=1
        fi
    done
    return "$status"
}

# check_misuse COMPILER [FLAGS...]: each line of misuse.cpp that is marked for these flags is named by an error.
check_misuse() {
    local marks='refused$'
    [[ $* != *NODISCARD* ]] || marks='refused( on request)?$'
    [[ $1 != clang* ]] || set -- "$@" -ferror-limit=0
    "$@" "${strict[@]}" -c "$here/misuse.cpp" -o "$dir/misuse.o" 2> "$dir/errors" || true
    diff <(grep -nE "// $marks" "$here/misuse.cpp" | cut -d: -f1) \
        <(sed -nE 's/.*misuse\.cpp:([0-9]+):[0-9]+: +(error|required from here|note: in instantiation).*/\1/p' "$dir/errors" | sort -nu)
    grep -q 'would round a double matrix to float' "$dir/errors"
}

# one_error ADVICE COMPILER [FLAGS...]: the program on the standard input gives one error, which holds the advice.
one_error() {
    "${@:2}" -I. -fsyntax-only -xc++ - 2> "$dir/errors" || true
    [ "$(grep -c 'error:' "$dir/errors")" -eq 1 ] && grep -q "error:.*$1" "$dir/errors" && return
    head -n 20 "$dir/errors" && echo "$2 should give one error that says $1" && false
}

# Xlib may come after another header of ours. version.hpp has only macros, and compiles anywhere.
check_requirements() {
    local header compiler
    for header in sloth/*.hpp; do
        [ "$header" != sloth/version.hpp ] || continue
        for compiler in g++ clang++; do
            echo "#include <$header>" | one_error -std=c++20 $compiler -std=c++17
            printf '#include <%s>\n' X11/Xlib.h "$header" | one_error '#undef Status' $compiler -std=c++20
        done
    done
    printf '#include <%s>\n' sloth/fwd.hpp X11/Xlib.h sloth/hierarchy.hpp | one_error '#undef Status' g++ -std=c++20
}

# MSVC's intrinsics, as clang compiles them when it passes for MSVC.
check_msvc_hints() {
    local target
    for target in x86_64:prefetcht0 i686:prefetcht0 aarch64:prfm; do
        printf '#include <sloth/detail/processor.hpp>\nvoid hint(const float* p) { SLOTH_DETAIL_PREFETCH(p); SLOTH_DETAIL_PAUSE(); }\n' |
            "$cache/clang/bin/clang++" --no-default-config --target="${target%:*}-pc-windows-msvc" -U__clang__ -ffreestanding \
                -I. -O1 -S -xc++ - -o "$dir/hints.s"
        grep -q "${target#*:}" "$dir/hints.s"
        grep -qE 'pause|yield' "$dir/hints.s"
    done
}

# With SLOTH_YIELD, the headers need no call of the system to wait.
check_own_yield() {
    printf 'void own_yield();\n#include <sloth/hierarchy.hpp>\nfloat x(const sloth::Hierarchy<>& world) { return world[{}].world_position().x; }\n' > "$dir/yield.cpp"
    g++ "${strict[@]}" -c "$dir/yield.cpp" -o "$dir/yield.o" '-DSLOTH_YIELD()=own_yield()'
    nm -Cu "$dir/yield.o" > "$dir/needed"
    grep -q own_yield "$dir/needed"
    if grep -E 'sched_yield|nanosleep' "$dir/needed"; then false; fi
}

case_headers() {
    tools clang
    local header compiler
    cd "$root/include"
    # MSVC reads a file with no byte order mark in the system's code page.
    if LC_ALL=C grep -rnP '[^\x00-\x7F]' sloth; then echo "The headers must be ASCII" && false; fi
    check_layers
    check_requirements
    check_msvc_hints
    check_own_yield

    for header in sloth/*.hpp; do
        echo "#include <$header>" | clang++ "${strict[@]}" -fsyntax-only -xc++ -
    done
    # The details are many, so other libraries' headers are parsed once for all of them.
    printf '#include <%s>\n' algorithm memory span vector immintrin.h glm/gtc/quaternion.hpp > "$dir/others.hpp"
    clang++ "${strict[@]}" -xc++-header "$dir/others.hpp" -o "$dir/others.pch"
    for header in $(find sloth/detail -name '*.hpp'); do
        echo "#include <$header>" | clang++ "${strict[@]}" -include-pch "$dir/others.pch" -fsyntax-only -xc++ -
    done

    for compiler in g++ clang++; do
        $compiler "${strict[@]}" -fsyntax-only "$here/instantiate.cpp" -DSLOTH_NODISCARD_STATUS -DGLM_FORCE_SIZE_T_LENGTH
        $compiler "${strict[@]}" -fsyntax-only "$here/instantiate.cpp"
        $compiler "${strict[@]}" -fsyntax-only "$here/neighbours.cpp"
        check_misuse $compiler
    done
    check_misuse clang++ -DSLOTH_NODISCARD_STATUS
}

# Some of g++'s warnings come from its optimiser, and so differ from level to level. The aarch64 case covers -Og,
# and the recipes case covers -O2.
case_warnings() {
    tools libraries gcc
    local level
    for level in -O1 "-Os -DNDEBUG" "-O3 -DNDEBUG"; do
        # shellcheck disable=SC2086
        g++ "${strict[@]}" $level "$here/users/everyday.cpp" -o "$dir/user"
        "$dir/user"
    done
    g++ "${strict[@]}" -O2 -DNDEBUG -c "$here/users/chain.cpp" -o "$dir/chain.o"
    for level in "-O2 -DGLM_FORCE_SIZE_T_LENGTH" "-O3 -DNDEBUG"; do
        # shellcheck disable=SC2086
        "$cache/gcc/bin/x86_64-conda-linux-gnu-g++" "${strict[@]}" -isystem "$cache/libraries/include" $level \
            "$here/users/everyday.cpp" -o "$dir/user"
        "$dir/user"
    done
}

case_mixed_flags() {
    local compiler
    for compiler in g++ clang++; do
        $compiler "${strict[@]}" -O1 -c "$here/mixed_flags.cpp" -o "$dir/native.o" -march=native -DOTHER_HALF
        $compiler "${strict[@]}" -O1 "$here/mixed_flags.cpp" "$dir/native.o" -o "$dir/mixed"
        "$dir/mixed"
    done
}

# -ffast-math lets the compiler take every number to be finite.
case_fast_math() {
    local compiler
    for compiler in g++ clang++; do
        $compiler "${strict[@]}" -O2 -ffast-math -DNDEBUG "$here/fast_math.cpp" -o "$dir/fast_math"
        "$dir/fast_math"
    done
}
