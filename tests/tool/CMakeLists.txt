# sluice-bench from the outside. Each class of test_tool.py is one test.
find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT TARGET sluice-bench OR NOT Python3_FOUND)
    return()
endif()
set(parts Answers Commands Recordings Captures Simulations Stress)
if(NOT CMAKE_C_FLAGS_RELEASE MATCHES "SLUICE_SLOW_BUILD")
    list(APPEND parts FullSize Report)
endif()
# It takes a sixth of that run; the suites cover its batches.
if(CMAKE_C_FLAGS MATCHES "sanitize=thread")
    list(REMOVE_ITEM parts Commands)
endif()
foreach(part IN LISTS parts)
    add_test(NAME tool_${part}
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tool.py ${part})
    set_tests_properties(tool_${part} PROPERTIES LABELS tool TIMEOUT 900
        ENVIRONMENT "BENCH=$<TARGET_FILE:sluice-bench>;EXAMPLES=${PROJECT_BINARY_DIR}/examples"
        SKIP_REGULAR_EXPRESSION "skipped=")
    set_property(TEST tool_${part} APPEND PROPERTY ENVIRONMENT "FLAGS=${CMAKE_C_FLAGS}")
endforeach()
