// Everyday names that must stay free for users: Xlib's macros, and common ones inside a class derived from a
// node.

#include <X11/Xlib.h>
#undef Status

#include <sloth/sloth.hpp>

struct View {};
bool dirty = false;

struct Lens {
    int view() const { return flags_; }
    int self() const { return flags_; }

protected:
    int flags_ = 0;
};

struct Camera : sloth::Socket<float>, Lens {
    View own;

    int touch() const {
        dirty = true;
        return view() + self() + flags_;
    }
};
