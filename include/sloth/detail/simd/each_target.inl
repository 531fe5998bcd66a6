// Compiles a file of kernels once for each compiler target (baseline and AVX2), in that target's namespace.
// Define SLOTH_DETAIL_KERNELS as the file's path before including this file.

namespace sloth::detail::baseline {
#include SLOTH_DETAIL_KERNELS
}

#ifdef SLOTH_DETAIL_DISPATCH
SLOTH_DETAIL_BEGIN_AVX2
namespace sloth::detail::avx2 {
#include SLOTH_DETAIL_KERNELS
}
SLOTH_DETAIL_END_AVX2
#endif

#undef SLOTH_DETAIL_KERNELS
