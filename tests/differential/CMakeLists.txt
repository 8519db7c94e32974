# Sluice against Jolt, where that is installed. See docs/contacts.md.
find_package(Jolt CONFIG QUIET)
if(NOT Jolt_FOUND OR CMAKE_CROSSCOMPILING)
    message(STATUS "Sluice: without Jolt, the differential test is left out")
    return()
endif()
enable_language(CXX)

# Jolt's package adds definitions by our build type, and they change its classes' layout.
get_target_property(configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
if(configurations STREQUAL "DISTRIBUTION")
    get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    string(GENEX_STRIP "${definitions}" definitions)
    set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions};NDEBUG")
endif()

add_executable(test_differential main.c ours.c peer.cpp referee.c trials.c)
sluice_strict(test_differential)
sluice_sees_internals(test_differential)
target_compile_features(test_differential PRIVATE cxx_std_17)
target_link_libraries(test_differential PRIVATE sluice Jolt::Jolt)
add_test(NAME differential COMMAND test_differential)
