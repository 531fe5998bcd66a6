// Code that was written for release 0.1.0 and built with -Werror. With SLOTH_NODISCARD_STATUS it must not
// compile.

#include <sloth/status.hpp>

sloth::Status refuse();

void ignore_the_answer() { refuse(); }

bool is_refusal(sloth::Status status) {
    switch (status) {
    case sloth::Status::ok: return false;
    case sloth::Status::cycle:
    case sloth::Status::singular_parent:
    case sloth::Status::degenerate:
    case sloth::Status::not_finite:
    case sloth::Status::not_affine:
    case sloth::Status::size_mismatch:
    case sloth::Status::bad_index:
    case sloth::Status::not_sibling: break;
    }
    return true;
}
