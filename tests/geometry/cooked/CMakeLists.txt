# The sample is compiled in, since not every platform's tests can open a file.
set(sample ${PROJECT_SOURCE_DIR}/tests/data/version-1.shape)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sample})
file(READ ${sample} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${digits}")
file(CONFIGURE OUTPUT version_1_shape.inc CONTENT "${bytes}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
sluice_test_suite(cooked ${sources})
target_include_directories(test_cooked PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
