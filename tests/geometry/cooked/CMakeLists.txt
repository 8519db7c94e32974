# The samples are compiled in, since not every platform's tests can open a file.
foreach(name version-1 version-1-changes)
    set(sample ${PROJECT_SOURCE_DIR}/tests/data/${name}.shape)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sample})
    file(READ ${sample} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${digits}")
    file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
sluice_test_suite(cooked ${sources})
target_include_directories(test_cooked PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
