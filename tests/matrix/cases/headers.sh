# What the headers promise to the files that include them.

case_headers() {
    local header compiler
    cd "$root/include"
    # MSVC reads a file with no byte order mark in the system's code page.
    if LC_ALL=C grep -rnP '[^\x00-\x7F]' sloth; then echo "The headers must be ASCII" && false; fi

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
        $compiler "${strict[@]}" -c "$here/status.cpp" -o "$dir/status.o"
        $compiler "${strict[@]}" -c "$here/status.cpp" -o "$dir/status.o" -DSLOTH_NODISCARD_STATUS 2> "$dir/errors" || true
        grep 'error.*nodiscard' "$dir/errors"
    done
}

# Some of g++'s warnings come from its optimiser, and so differ from level to level.
case_warnings() {
    tools libraries gcc
    local level
    for level in -Og -O1 "-Os -DNDEBUG" "-O2 -DNDEBUG" "-O3 -DNDEBUG"; do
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
