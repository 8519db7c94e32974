# Settings for the whole build, which are Sluice's to make only when it is the top-level project.
enable_testing()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# With paths made relative, checkouts in different folders share their objects.
find_program(SLUICE_CCACHE ccache)
if(SLUICE_CCACHE AND CMAKE_HOST_UNIX AND NOT DEFINED CMAKE_C_COMPILER_LAUNCHER)
    set(CMAKE_C_COMPILER_LAUNCHER
        env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${SLUICE_CCACHE})
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()

# Microsoft's C library holds the maths too, so the programs that link `m` get nothing.
if(MSVC)
    add_library(m INTERFACE)
endif()

# Windows looks for a DLL beside the program.
if(WIN32 AND BUILD_SHARED_LIBS)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

# The peers are built with float positions, so there is nothing to compare doubles with.
if(SLUICE_DOUBLE_POSITIONS)
    foreach(peer Jolt Bullet embree)
        set(CMAKE_DISABLE_FIND_PACKAGE_${peer} ON)
    endforeach()
endif()
