file(COPY /usr/include/glm DESTINATION "${CURRENT_PACKAGES_DIR}/include")
file(WRITE "${CURRENT_PACKAGES_DIR}/share/glm/copyright" "As the installed GLM")
file(WRITE "${CURRENT_PACKAGES_DIR}/share/glm/glmConfig.cmake" [[
add_library(glm::glm INTERFACE IMPORTED)
target_include_directories(glm::glm INTERFACE "${CMAKE_CURRENT_LIST_DIR}/../../include")
target_compile_definitions(glm::glm INTERFACE FROM_OWN_GLM)
]])
