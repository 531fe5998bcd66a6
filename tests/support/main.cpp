#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include "hooks.hpp"

void test::on_assert(const char* message) {
    if (assert_listener) {
        *assert_listener = message;
    } else {
        FAIL_CHECK(std::string(message));
    }
}
