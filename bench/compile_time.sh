#!/usr/bin/env bash
# Prints what including transform.hpp costs beside the GLM headers that it needs: the least CPU time of 15 runs each.
set -euo pipefail
include=$(dirname "$0")/../include
glm=$(printf '#include <glm/%s.hpp>\n' gtc/constants gtc/quaternion mat3x3 mat4x4 trigonometric vec3)
TIMEFORMAT='%U %S'

seconds() { { time "${CXX:-c++}" -std=c++20 -I"$include" -fsyntax-only -xc++ - <<< "$1"; } 2>&1; }

for _ in {1..15}; do
    echo "$(seconds "$glm") $(seconds '#include <sloth/transform.hpp>')"
done | awk 'NR == 1 || $1 + $2 < glm { glm = $1 + $2 }
            NR == 1 || $3 + $4 < sloth { sloth = $3 + $4 }
            END { printf "GLM %.2f s, transform.hpp %.2f s: %.2f times\n", glm, sloth, sloth / glm }'
