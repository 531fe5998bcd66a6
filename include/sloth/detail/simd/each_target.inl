// Includes the file that SLOTH_DETAIL_KERNELS names once for each compiler target, in that target's
// namespace.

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
