// g++ 12 at -O2 -DNDEBUG sees free-nonheap-object here if `assign` keeps a temporary vector, but only while
// this is the one call in its file.

#include <sloth/skeleton.hpp>

sloth::Skeleton<float> chain(int joints) {
    std::vector<std::int32_t> parents(static_cast<std::size_t>(joints));
    for (int i = 0; i < joints; ++i) parents[static_cast<std::size_t>(i)] = i - 1;
    sloth::Skeleton<float> skeleton;
    static_cast<void>(skeleton.assign(parents));
    return skeleton;
}
