find_package(benchmark CONFIG QUIET)
if(NOT benchmark_FOUND OR NOT TARGET sloth_rig)
  sloth_skip("the benchmarks" "Google Benchmark and the glTF rig")
  return()
endif()

set(own_contenders blending calls double eager frame hierarchy nodes poses reference rollback)
list(TRANSFORM own_contenders REPLACE ".+" "contenders/\\0.cpp")
add_executable(sloth_bench allocations.cpp main.cpp models.cpp runner.cpp scene.cpp script.cpp workloads.cpp
  ${own_contenders})
sloth_own_target(sloth_bench)
# Each contender is compiled alone, so that none changes how another is inlined. The replaced operator new must
# not be inlined at all.
set_source_files_properties(${own_contenders} allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(sloth_bench PRIVATE .)
target_link_libraries(sloth_bench PRIVATE benchmark::benchmark sloth_rig)
target_compile_definitions(sloth_bench PRIVATE
  SLOTH_BENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

# Builds contenders/NAME.cpp with the default or the native `flags`, against the libraries that follow.
function(add_contender name flags)
  set(target sloth_bench_${name}_${flags})
  add_library(${target} OBJECT contenders/${name}.cpp)
  sloth_own_target(${target})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PUBLIC ${ARGN})
  target_compile_definitions(${target} PRIVATE SLOTH_BENCH_FLAGS="${flags}")
  if(flags STREQUAL "native")
    target_compile_options(${target} PRIVATE ${native_flags})
    target_compile_definitions(${target} PRIVATE SLOTH_BENCH_NATIVE)
  endif()
  target_link_libraries(sloth_bench PRIVATE ${target})
endfunction()

# A rival whose maths is compiled here is built twice, with default flags and with -march=native, and the faster
# build counts. Without -mprefer-vector-width=128, g++ 12 makes the native GLM code about twice as slow. sloth
# gets only the default flags.
include(CheckCXXCompilerFlag)
set(native_flags -march=native -mprefer-vector-width=128)
list(JOIN native_flags " " joined)
check_cxx_compiler_flag("${joined}" SLOTH_HAS_NATIVE_FLAGS)
set(both_flags default)
if(SLOTH_HAS_NATIVE_FLAGS)
  list(APPEND both_flags native)
endif()

foreach(flags IN LISTS both_flags)
  add_contender(array ${flags})
  add_contender(glm_blend ${flags})
  add_contender(glm_calls ${flags})
  add_contender(glm_frame ${flags})
  add_contender(typical ${flags})
endforeach()

# Debian's CMake packages for the rivals pull in their tools and plugins, so the libraries are found directly.
function(add_rival name header include_suffix libraries flag_sets)
  find_path(SLOTH_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${include_suffix})
  set(found ${SLOTH_${name}_INCLUDE_DIR})
  foreach(library IN LISTS libraries)
    find_library(SLOTH_${library}_LIBRARY ${library})
    list(APPEND paths ${SLOTH_${library}_LIBRARY})
  endforeach()
  if("${found};${paths}" MATCHES "NOTFOUND")
    sloth_skip("the benchmark against ${name}" "${header} and ${libraries}")
    return()
  endif()
  foreach(flags IN LISTS flag_sets)
    add_contender(${name} ${flags} ${paths})
    target_include_directories(sloth_bench_${name}_${flags} SYSTEM PRIVATE ${found})
  endforeach()
endfunction()

add_rival(filament filament/TransformManager.h filament-1.9 "filament;filament_utils" "${both_flags}")
add_rival(ogre OgreNode.h OGRE OgreMain default)
add_rival(osg osg/MatrixTransform "" "osg;OpenThreads" default)

find_package(TBB CONFIG QUIET)
if(TBB_FOUND)
  add_contender(threads default TBB::tbb)
else()
  sloth_skip("the benchmark on two threads" "oneTBB")
endif()
