# Each NAME.c, and each folder NAME/, is a program that sees only the public headers and a test that
# passes if it exits with 0. A folder with a CMakeLists.txt has dependencies of its own to look for.
function(sluice_example name)
    add_executable(example_${name} ${ARGN})
    sluice_strict(example_${name})
    sluice_sees_dependencies(example_${name})
    target_link_libraries(example_${name} PRIVATE sluice::sluice m)
    add_test(NAME example_${name} COMMAND example_${name})
    set_tests_properties(example_${name} PROPERTIES LABELS example TIMEOUT 300)
endfunction()

# The system's own libraries are of no use to a cross build, and sanitizers misread their threads.
if(NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_C_FLAGS MATCHES "sanitize")
    set(SLUICE_EXAMPLES_USE_HOST_LIBRARIES ON)
endif()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(entry IN LISTS entries)
    if(entry MATCHES "^(.+)\\.c$")
        sluice_example(${CMAKE_MATCH_1} ${entry})
    elseif(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${entry}/CMakeLists.txt)
        add_subdirectory(${entry})
    elseif(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
        file(GLOB sources CONFIGURE_DEPENDS ${entry}/*.c)
        if(sources)
            sluice_example(${entry} ${sources})
        endif()
    endif()
endforeach()
