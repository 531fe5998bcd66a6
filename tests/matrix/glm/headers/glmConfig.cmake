# GLM's headers alone, for a cross-compiler: conda-forge's package also links a library for this machine.
add_library(glm::glm INTERFACE IMPORTED)
target_include_directories(glm::glm INTERFACE "${GLM_HEADERS}")
