# Stands in for the download of GLM. Like GLM 1.0.1, it asks for a CMake whose option() overrides a variable.
cmake_minimum_required(VERSION 3.10)
option(GLM_BUILD_LIBRARY "" ON)
if(GLM_BUILD_LIBRARY)
  message(FATAL_ERROR "GLM would build a library that sloth does not need")
endif()
add_library(glm INTERFACE)
add_library(glm::glm ALIAS glm)
