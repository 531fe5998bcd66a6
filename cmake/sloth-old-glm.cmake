# The package of an old GLM, such as 0.9.9.4, names its target without a namespace.
if(TARGET glm AND NOT TARGET glm::glm)
  add_library(glm::glm INTERFACE IMPORTED)
  target_link_libraries(glm::glm INTERFACE glm)
endif()
