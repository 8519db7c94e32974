# sluice-cook from the outside.
find_package(Python3 QUIET COMPONENTS Interpreter)
if(TARGET sluice-cook AND Python3_FOUND)
    add_test(NAME cook COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_cook.py)
    set_tests_properties(cook PROPERTIES LABELS tool TIMEOUT 600
        ENVIRONMENT "COOK=$<TARGET_FILE:sluice-cook>")
endif()
