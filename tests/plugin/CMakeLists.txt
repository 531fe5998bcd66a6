add_library(sloth_plugin MODULE plugin.cpp)
sloth_own_target(sloth_plugin)
# A library that exports one of g++'s unique symbols is never unloaded.
target_compile_options(sloth_plugin PRIVATE -UNDEBUG ${SLOTH_TEST_OPTIONS} $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
set_target_properties(sloth_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD OFF)

sloth_add_small_program(sloth_plugin_host host.cpp)
sloth_own_target(sloth_plugin_host)
target_link_libraries(sloth_plugin_host PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(sloth_plugin_host sloth_plugin)

add_test(NAME plugin COMMAND sloth_plugin_host $<TARGET_FILE:sloth_plugin>)
set_tests_properties(plugin PROPERTIES TIMEOUT 120)
