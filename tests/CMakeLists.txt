if(BUILD_SHARED_LIBS)
    message(STATUS "Sluice: the unit tests call private functions, so they need a static build")
    return()
endif()

option(SLUICE_USE_CRITERION "Run the tests with Criterion, where it is installed" ON)
find_package(PkgConfig QUIET)
if(SLUICE_USE_CRITERION AND PKG_CONFIG_FOUND AND NOT CMAKE_CROSSCOMPILING)
    pkg_search_module(criterion IMPORTED_TARGET criterion)
endif()
if(TARGET PkgConfig::criterion)
    add_library(sluice_test_runner ALIAS PkgConfig::criterion)
else()
    if(SLUICE_USE_CRITERION AND NOT CMAKE_CROSSCOMPILING)
        message(WARNING "Sluice: pkg-config did not find Criterion (Debian: libcriterion-dev), so "
            "the tests use a substitute that has no isolation, filters or timeouts. Set "
            "SLUICE_USE_CRITERION=OFF to choose that.")
    endif()
    add_library(sluice_test_runner OBJECT support/substitute/runner.c)
    sluice_strict(sluice_test_runner)
    sluice_sees_internals(sluice_test_runner)
    target_include_directories(sluice_test_runner BEFORE PUBLIC support/substitute)
endif()

# Fixtures that several suites share.
file(GLOB shared CONFIGURE_DEPENDS support/*.c)
add_library(sluice_test_support STATIC ${shared})
sluice_strict(sluice_test_support)
sluice_sees_internals(sluice_test_support)
target_include_directories(sluice_test_support BEFORE PRIVATE
    $<TARGET_PROPERTY:sluice_test_runner,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(sluice_test_support PRIVATE sluice)

# ThreadSanitizer finds nothing in one thread, and is many times slower. So it skips the tests of
# each source that never speaks of threads or jobs, and empties `list` if no tests are left.
function(sluice_keep_threaded_tests list)
    set(kept)
    foreach(source IN LISTS ${list})
        file(STRINGS ${source} threaded REGEX "thread|jobs")
        file(STRINGS ${source} tests REGEX "^Test\\(")
        if(NOT threaded)
            set_property(SOURCE ${source} PROPERTY COMPILE_DEFINITIONS SUBSTITUTE_SKIPS_TESTS)
        elseif(tests)
            set(kept ${${list}})
        endif()
    endforeach()
    set(${list} "${kept}" PARENT_SCOPE)
endfunction()

# Makes the program test_NAME from the sources given, and the test NAME that runs it.
function(sluice_test_suite name)
    add_executable(test_${name} ${ARGN})
    sluice_strict(test_${name})
    sluice_sees_internals(test_${name})
    target_link_libraries(test_${name} PRIVATE sluice_test_support sluice sluice_test_runner m)
    add_test(NAME ${name} COMMAND test_${name})
    # Criterion exits with 0 when it has run nothing, and leaks when it runs timed tests at once.
    set_tests_properties(${name} PROPERTIES LABELS suite FAIL_REGULAR_EXPRESSION "Tested: 0 "
        ENVIRONMENT CRITERION_JOBS=1)
endfunction()

set(left_out frozen packaging support)
if(SLUICE_DOUBLE_POSITIONS)
    # These judge shapes in their own frames, which are floats in either build. The suite `far`
    # covers the way between those and the world.
    list(APPEND left_out convex compound solids surface)
endif()

# Gives a target NAME.inc for each tests/data/NAME, since not every platform's tests can open a file.
function(sluice_embed_samples target)
    foreach(name IN LISTS ARGN)
        set(sample ${PROJECT_SOURCE_DIR}/tests/data/${name})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sample})
        file(READ ${sample} digits HEX)
        string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${digits}")
        file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}")
    endforeach()
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# The folders mirror the library's. Each is a suite with the folder's own name, unless it says how
# to build itself or a script of its own runs it.
function(sluice_test_folders parent)
    file(GLOB entries CONFIGURE_DEPENDS ${parent}/*)
    foreach(folder IN LISTS entries)
        get_filename_component(name ${folder} NAME)
        if(NOT IS_DIRECTORY ${folder} OR name IN_LIST left_out)
            continue()
        elseif(EXISTS ${folder}/CMakeLists.txt)
            add_subdirectory(${folder})
            continue()
        endif()
        file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
        if(CMAKE_C_FLAGS MATCHES "sanitize=thread")
            sluice_keep_threaded_tests(sources)
        endif()
        if(sources)
            sluice_test_suite(${name} ${sources})
        endif()
        sluice_test_folders(${folder})
    endforeach()
endfunction()
sluice_test_folders(${CMAKE_CURRENT_SOURCE_DIR})
