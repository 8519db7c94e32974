# A host outside Sluice's tree, in C and in C++. ROUTE says how it gets Sluice, and FROM where.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

if(ROUTE STREQUAL "find_package")
    find_package(sluice 1.0 REQUIRED PATHS ${FROM} NO_DEFAULT_PATH)
elseif(ROUTE STREQUAL "add_subdirectory")
    add_subdirectory(${FROM} sluice)
elseif(ROUTE STREQUAL "FetchContent")
    include(FetchContent)
    FetchContent_Declare(sluice GIT_REPOSITORY ${FROM} GIT_TAG main)
    FetchContent_MakeAvailable(sluice)
endif()

foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS COMPILE_FEATURES LINK_OPTIONS)
    get_target_property(leaked sluice::sluice INTERFACE_${property})
    if(leaked)
        message(FATAL_ERROR "Sluice passes on ${property}: ${leaked}")
    endif()
endforeach()

add_executable(host_c host.c own_stb_ds.c)
add_executable(host_cpp host.cpp)
target_link_libraries(host_c PRIVATE sluice::sluice)
target_link_libraries(host_cpp PRIVATE sluice::sluice)

# The README's example, which tests/packaging/run puts here.
add_executable(first first.c)
target_link_libraries(first PRIVATE sluice::sluice)
