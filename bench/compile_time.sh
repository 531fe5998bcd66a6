#!/usr/bin/env bash
# compile_time.sh [INCLUDE_DIR]: times compiling, at -O0, a file that makes two nodes and reads a matrix, and one
# that uses only GLM. Each figure is the least processor time of ROUNDS (9) interleaved runs.
set -euo pipefail
include=${1-$(dirname "$0")/../include}
TIMEFORMAT='%U %S'

declare -A program=(
    [GLM]='#include <glm/gtc/quaternion.hpp>
        glm::mat4 read(glm::quat rotation) { return glm::translate(glm::mat4(1), {1, 2, 3}) * glm::mat4_cast(rotation); }'
    [Transform]='#include <sloth/transform.hpp>
        glm::mat4 read() {
            sloth::Transform<float> parent, child;
            parent.add_child(child);
            parent.set_local_position({1, 2, 3});
            return child.world_matrix();
        }'
    [Hierarchy]='#include <sloth/hierarchy.hpp>
        glm::mat4 read() {
            sloth::Hierarchy<float> world;
            const sloth::NodeId parent = world.create(), child = world.create(parent);
            world[parent].set_local_position({1, 2, 3});
            return world[child].world_matrix();
        }'
    [Hierarchy-reference]='#include <sloth/hierarchy.hpp>
        glm::mat4 read(sloth::Hierarchy<float>& world, sloth::NodeId parent, sloth::NodeId child) {
            world[parent].set_local_position({1, 2, 3});
            return world[child].world_matrix();
        }'
)

for ((round = 0; round < ${ROUNDS-9}; ++round)); do
    for name in "${!program[@]}"; do
        echo -n "$name "
        { time "${CXX:-c++}" -std=c++20 -O0 -I"$include" -c -o /dev/null -xc++ - <<< "${program[$name]}" 2>&3; } 3>&2 2>&1
    done
done | awk '!($1 in least) || $2 + $3 < least[$1] { least[$1] = $2 + $3 }
            END { for (name in least) printf "%-20s %.2f s\n", name, least[name] }' | sort -k2n
