// sloth in double precision. The output is still in float, as a GPU needs it.

#include "hierarchy.hpp"
#include "nodes.hpp"

namespace bench {
namespace {

struct DoubleWorld : PackedOf<double> {
    using PackedOf::PackedOf;

    void copy_changed(std::span<glm::mat4> out) { std::ignore = world_.drain_into(0, out, glm::dvec3(0)); }
};

const bool entered = enter<DoubleWorld, Kind::move>("Hierarchy_double", "plain") &&
                     enter<NodesOf<double>, Kind::animate>("nodes_double", "one_setter");

}  // namespace
}  // namespace bench
