# Helpers for the tests, benchmarks and examples. None of this reaches a project that only uses the library.

option(SLOTH_REQUIRE_ALL "Fail instead of skipping a part whose packages are missing" OFF)
option(SLOTH_WERROR "Treat warnings in sloth's own programs as errors" OFF)
set(SLOTH_MODELS_DIR "" CACHE PATH "Folder with models/ and expected/, for the glTF tests")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
# There are no modules, and scanning for them turns unity builds off.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Reports that `part` is not built for lack of `missing`.
function(sloth_skip part missing)
  if(SLOTH_REQUIRE_ALL)
    message(SEND_ERROR "sloth: ${part} needs ${missing}")
  else()
    message(STATUS "sloth: skipping ${part}, which needs ${missing}")
  endif()
endfunction()

# Links `target` to the library and turns on the project's warnings.
function(sloth_own_target target)
  target_link_libraries(${target} PUBLIC sloth::sloth)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 $<$<BOOL:${SLOTH_WERROR}>:/WX>)
  else()
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${SLOTH_WERROR}>:-Werror>)
  endif()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/checks.cmake")
