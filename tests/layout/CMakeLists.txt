find_package(Python3 3.10 COMPONENTS Interpreter QUIET)
if(NOT Python3_FOUND OR NOT CMAKE_NM OR CMAKE_CROSSCOMPILING OR NOT UNIX)
    message(STATUS "Sluice: the layout is not checked, which takes a native Python 3.10 and nm")
    return()
endif()

add_test(NAME layout_calls COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/direction.py
    ${CMAKE_NM} "$<TARGET_OBJECTS:sluice>")

# The first example never captures, traces or diagnoses.
if(TARGET example_first)
    add_test(NAME layout_linking COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/linking.py
        ${CMAKE_NM} $<TARGET_FILE:example_first> "$<TARGET_OBJECTS:sluice>")
endif()
