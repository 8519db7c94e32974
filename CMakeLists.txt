cmake_minimum_required(VERSION 3.21)
# The major version, and so the soname, is raised whenever a public struct grows.
project(sluice VERSION 2.0.0 DESCRIPTION "Collision detection for 3D engines" LANGUAGES C)

# As part of another project, only the library is built.
option(SLUICE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_BUILD_BENCH "Build sluice-bench" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_BUILD_TOOLS "Build sluice-cook, if Assimp is installed, and the inspector's C parts" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_DOUBLE_POSITIONS "Make positions in the world doubles" OFF)
option(SLUICE_ASSERTS "Check the library's own invariants, as a Debug build always does" OFF)
option(SLUICE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/top_level.cmake)
endif()
include(cmake/flags.cmake)
include(cmake/dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    base/*.c jobs/*.c filters/*.c broadphase/*.c geometry/*.c narrowphase_stub/*.c engine/*.c)
add_library(sluice ${sources})
add_library(sluice::sluice ALIAS sluice)
sluice_strict(sluice)
sluice_sees_internals(sluice)
sluice_kernel_paths(sluice)
target_compile_options(sluice PRIVATE ${SLUICE_ISO_WARNINGS})
target_include_directories(sluice PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
if(SLUICE_DOUBLE_POSITIONS)
    target_compile_definitions(sluice PUBLIC SLUICE_DOUBLE_POSITIONS)
endif()
target_link_libraries(sluice PRIVATE ${SLUICE_SYSTEM_LIBRARIES})
set_target_properties(sluice PROPERTIES
    C_VISIBILITY_PRESET hidden
    DEFINE_SYMBOL SLC_BUILDING_SHARED
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
if(WIN32 AND BUILD_SHARED_LIBS)
    target_compile_definitions(sluice INTERFACE SLC_SHARED)
endif()

if(SLUICE_BUILD_BENCH)
    add_subdirectory(bench)
endif()
if(SLUICE_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(SLUICE_BUILD_TOOLS)
    add_subdirectory(tools/cook)
    add_subdirectory(tools/inspector)
endif()
if(SLUICE_BUILD_TESTS)
    add_subdirectory(tests)
endif()
if(SLUICE_INSTALL)
    include(cmake/install.cmake)
endif()
