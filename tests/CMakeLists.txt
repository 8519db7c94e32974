find_package(PkgConfig REQUIRED)
pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

# One program for each folder of tests.
foreach(suite base jobs filters broadphase convex composite world contacts queries diagnosis
        profiling)
    file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.c)
    if(sources)
        add_executable(test_${suite} ${sources})
        sluice_strict(test_${suite})
        target_include_directories(test_${suite} PRIVATE ${PROJECT_SOURCE_DIR})
        target_include_directories(test_${suite} SYSTEM PRIVATE ${SLUICE_STB_DIR})
        target_link_libraries(test_${suite} PRIVATE sluice PkgConfig::criterion m)
        add_test(NAME ${suite} COMMAND test_${suite})
    endif()
endforeach()
