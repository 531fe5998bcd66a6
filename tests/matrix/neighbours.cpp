// Everyday names that must stay free for users: Xlib's macros, and common ones inside a class derived from a
// node.

#include <X11/Xlib.h>
#undef Status

#include <sloth/sloth.hpp>

struct View {};
struct Range {};
bool dirty = false;

struct Camera : sloth::Character<float> {
    View view;
    Range range;

    void touch() const { dirty = true; }
};
