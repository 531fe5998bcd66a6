// Checks that sloth can be compiled here. Every public header includes this file first. It has no include
// guard, because Xlib may be included between two sloth headers.
//
// Each check fails by including a file that does not exist. That stops the compiler at once, whereas after
// #error it would continue and print hundreds of further errors.

#if __cplusplus <= 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG > 201703L)
#include "sloth needs C++20. Compile with -std=c++20 or /std:c++20"
#endif

#ifdef Status
#include "sloth needs the name Status, which Xlib defines as a macro. Write #undef Status after including Xlib"
#endif
