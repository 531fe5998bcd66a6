# Provides glm::glm: the parent project's target or folder, else an installed one, else a pinned release.

include("${CMAKE_CURRENT_LIST_DIR}/sloth-vendored-glm.cmake")
if(NOT TARGET glm::glm)
  # No version is asked for: GLM's package files take 1.0 and 0.9 to be incompatible.
  find_package(glm CONFIG QUIET)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/sloth-old-glm.cmake")

if(NOT TARGET glm::glm)
  message(STATUS "sloth: fetching GLM. To use your own, set SLOTH_GLM_INCLUDE_DIR to the folder that holds glm/glm.hpp")
  include(FetchContent)
  FetchContent_Declare(glm
    GIT_REPOSITORY https://github.com/g-truc/glm.git
    GIT_TAG 1.0.3
    GIT_SHALLOW TRUE)
  # Without this policy, the option() of a GLM that asks for an old CMake overrides the variable.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(GLM_BUILD_LIBRARY OFF)
  FetchContent_MakeAvailable(glm)
endif()
