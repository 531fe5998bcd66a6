include("${CMAKE_CURRENT_LIST_DIR}/sloth-vendored-glm.cmake")
if(NOT TARGET glm::glm)
  include(CMakeFindDependencyMacro)
  find_dependency(glm CONFIG)
  include("${CMAKE_CURRENT_LIST_DIR}/sloth-old-glm.cmake")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/sloth-targets.cmake")
set_property(TARGET sloth::sloth PROPERTY INTERFACE_LINK_LIBRARIES glm::glm)
