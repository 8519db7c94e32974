function(sluice_bench_sources target)
    sluice_strict(${target})
    sluice_sees_dependencies(${target})
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE _POSIX_C_SOURCE=200809L)
    target_link_libraries(${target} PRIVATE sluice::sluice m)
endfunction()

# The scenes and their driver need only the library, so they build for every platform.
file(GLOB portable CONFIGURE_DEPENDS scenes/*.c cli/fail.c
    harness/containers.c harness/driver.c harness/play.c harness/tally.c harness/timing.c)
add_library(sluice_bench_scenes OBJECT ${portable})
sluice_bench_sources(sluice_bench_scenes)

file(GLOB hashes CONFIGURE_DEPENDS hashes/*.c)
add_executable(sluice-scene-hash ${hashes} $<TARGET_OBJECTS:sluice_bench_scenes>)
sluice_bench_sources(sluice-scene-hash)
# How to run it, one word to a line, for tests/platforms/run.
string(JOIN "\n" command ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:sluice-scene-hash>)
if(NOT CMAKE_CONFIGURATION_TYPES)
    file(GENERATE OUTPUT scene_hash_command.txt CONTENT "${command}\n")
endif()

if(CMAKE_CROSSCOMPILING OR NOT UNIX)
    return()
endif()
find_path(SLUICE_CJSON_INCLUDE_DIR cJSON.h PATH_SUFFIXES cjson)
find_library(SLUICE_CJSON_LIBRARY cjson)
if(NOT SLUICE_CJSON_INCLUDE_DIR OR NOT SLUICE_CJSON_LIBRARY)
    message(WARNING "Sluice: sluice-bench is left out, since cJSON is not installed")
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${portable} ${hashes})
file(GLOB page_parts CONFIGURE_DEPENDS report/*.html report/*.css report/*.js)
set(page ${CMAKE_CURRENT_BINARY_DIR}/report_page.c)
add_custom_command(OUTPUT ${page} DEPENDS ${page_parts} report/embed.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/report/embed.cmake)
add_executable(sluice-bench ${sources} ${page} $<TARGET_OBJECTS:sluice_bench_scenes>)
sluice_bench_sources(sluice-bench)
target_include_directories(sluice-bench SYSTEM PRIVATE ${SLUICE_CJSON_INCLUDE_DIR})
target_link_libraries(sluice-bench PRIVATE ${SLUICE_CJSON_LIBRARY} pthread)

# Each peer has a target of its own, so that its compiler flags reach no other code.
function(sluice_bench_peer name)
    add_library(sluice_peer_${name} OBJECT ${ARGN})
    sluice_bench_sources(sluice_peer_${name})
    target_compile_features(sluice_peer_${name} PRIVATE cxx_std_17)
    target_compile_options(sluice_peer_${name} PRIVATE -fno-rtti -fno-exceptions)
    string(TOUPPER ${name} upper)
    target_compile_definitions(sluice-bench PRIVATE BENCH_HAS_${upper})
    target_sources(sluice-bench PRIVATE $<TARGET_OBJECTS:sluice_peer_${name}>)
endfunction()

find_package(Jolt CONFIG QUIET)
find_package(Bullet MODULE QUIET)
if(Jolt_FOUND OR BULLET_FOUND)
    enable_language(CXX)
    set_target_properties(sluice-bench PROPERTIES LINKER_LANGUAGE CXX)
endif()

if(Jolt_FOUND)
    file(GLOB jolt_sources CONFIGURE_DEPENDS peers/jolt*.cpp)
    sluice_bench_peer(jolt ${jolt_sources})
    # Jolt's package adds definitions by our build type, and they change its classes' layout. A
    # Distribution build has only the unconditional ones.
    get_target_property(configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
    if(configurations STREQUAL "DISTRIBUTION")
        get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
        string(GENEX_STRIP "${definitions}" definitions)
        set_target_properties(Jolt::Jolt PROPERTIES
            INTERFACE_COMPILE_DEFINITIONS "${definitions};NDEBUG")
    endif()
    target_link_libraries(sluice_peer_jolt PRIVATE Jolt::Jolt)
    get_target_property(library Jolt::Jolt LOCATION)
    target_link_libraries(sluice-bench PRIVATE ${library})
endif()

if(BULLET_FOUND)
    sluice_bench_peer(bullet peers/bullet.cpp)
    target_include_directories(sluice_peer_bullet SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
    target_link_libraries(sluice-bench PRIVATE ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY})
endif()
