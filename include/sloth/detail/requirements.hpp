// Every public header includes this first. It has no guard, since Xlib may come between two of them.
//
// A missing file stops the compiler at once, where #error would go on to hundreds of further errors.

#if __cplusplus <= 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG > 201703L)
#include "sloth needs C++20. Compile with -std=c++20 or /std:c++20"
#endif

#ifdef Status
#include "sloth needs the name Status, which Xlib defines as a macro. Write #undef Status after including Xlib"
#endif
