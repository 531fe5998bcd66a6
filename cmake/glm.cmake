# Provides glm::glm: the parent project's, else an installed one, else a pinned release.

if(NOT TARGET glm::glm)
  # No version is asked for: GLM's package files take 1.0 and 0.9 to be incompatible.
  find_package(glm CONFIG QUIET)
endif()

if(NOT TARGET glm::glm)
  include(FetchContent)
  FetchContent_Declare(glm
    GIT_REPOSITORY https://github.com/g-truc/glm.git
    GIT_TAG 1.0.1
    GIT_SHALLOW TRUE)
  set(GLM_BUILD_LIBRARY OFF)
  FetchContent_MakeAvailable(glm)
endif()
